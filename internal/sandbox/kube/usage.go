package kube

import (
	"maps"
	"net/http"
	"path"
	"strings"
	"time"
)

// APIClient is one program that calls one version of a resource.
type APIClient struct {
	Path      string // Such as "/apis/storage.k8s.io/v1beta1/volumeattributesclasses".
	UserAgent string // Without its version.
}

// APIUse is what an audit log would tell of an APIClient.
type APIUse struct {
	Requests               int
	LastRequest, LastWrite time.Time
}

func (c *Cluster) recordUse(r *http.Request) {
	info, err := requestParser.NewRequestInfo(r)
	if err != nil || !info.IsResourceRequest || info.APIGroup == "" {
		return
	}
	agent, _, _ := strings.Cut(r.UserAgent(), "/")
	client := APIClient{path.Join("/apis", info.APIGroup, info.APIVersion, info.Resource), agent}
	c.mu.Lock()
	defer c.mu.Unlock()
	use := c.apiUse[client]
	use.Requests, use.LastRequest = use.Requests+1, time.Now()
	if r.Method != http.MethodGet && r.Method != http.MethodDelete && !r.URL.Query().Has("dryRun") {
		use.LastWrite = use.LastRequest
	}
	c.apiUse[client] = use
}

// APIUse returns the calls to API groups that have come through the endpoint. The stand-ins' own do not.
func (c *Cluster) APIUse() map[APIClient]APIUse {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.apiUse)
}

// AgeAPIUse moves the recorded calls into the past.
func (c *Cluster) AgeAPIUse(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for client, use := range c.apiUse {
		c.apiUse[client] = APIUse{use.Requests, use.LastRequest.Add(-by), use.LastWrite.Add(-by)}
	}
}
