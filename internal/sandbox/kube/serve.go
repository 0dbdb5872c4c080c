package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/fitout-eks/fitout/internal/sandbox/controlplane"
)

// AuditIDHeader carries the id of a request, and of its answer.
const AuditIDHeader = "Audit-Id"

// Serve passes a request to the API server in the caller's name. The first one starts Kubernetes, and waits for it.
func (c *Cluster) Serve(w http.ResponseWriter, r *http.Request, caller Caller) {
	live, err := c.ensureRunning()
	if err != nil {
		Refuse(w, apierrors.NewServiceUnavailable(err.Error()))
		return
	}
	user, err := live.identify(r.Context(), caller)
	if err != nil {
		Refuse(w, err)
		return
	}
	if strings.TrimSuffix(r.URL.Path, "/") == "/version" {
		served := c.servedVersion()
		major, minor, _ := strings.Cut(served, ".")
		writeJSON(w, http.StatusOK, version.Info{Major: major, Minor: minor, GitVersion: gitVersion(served), Platform: "linux/amd64"})
		return
	}

	c.recordUse(r)
	r = r.Clone(r.Context())
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool {
		return name == "Authorization" || strings.HasPrefix(name, controlplane.HeaderPrefix)
	})
	// A header that Connection names would be dropped on the way, and with it the caller's identity.
	r.Header.Del("Connection")
	r.Header.Set(controlplane.UserHeader, user.Username)
	for _, group := range user.Groups {
		r.Header.Add(controlplane.GroupHeader, group)
	}
	for _, grant := range user.Policies {
		for _, value := range grant.encode() {
			r.Header.Add(controlplane.ExtraHeader+policyAttribute, value)
		}
	}
	live.apiServer.ServeHTTP(w, r)
}

// RefuseToken answers as EKS does, which does not say what is wrong. Here a warning does.
func RefuseToken(w http.ResponseWriter, reason error) {
	w.Header().Set("Warning", fmt.Sprintf("299 - %q", "the sandbox refused the token: "+reason.Error()))
	Refuse(w, errUnauthorized)
}

// gitVersion has a suffix as EKS's does, which a chart's kubeVersion must allow for.
func gitVersion(minor string) string { return "v" + minor + ".0-eks-5a4db0c" }

func reverseProxy(config *rest.Config, errorLog *log.Logger) (http.Handler, error) {
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &httputil.ReverseProxy{
		Transport: transport, ErrorLog: errorLog,
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(r *http.Response) error {
			r.Header.Del(AuditIDHeader) // The front has set the same one.
			return nil
		},
	}, nil
}

// Refuse answers with an error as the API server would. One that has no status is an internal error.
func Refuse(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		refusal = apierrors.NewInternalError(err)
	}
	status := refusal.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	if apierrors.IsTooManyRequests(err) {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, int(status.Code), status)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that has gone needs no answer.
}
