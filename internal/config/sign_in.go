package config

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
)

type signInSection struct {
	SessionExpiresAfter string       `json:"session_expires_after"`
	OIDC                *oidcSection `json:"oidc"`
}

type oidcSection struct {
	Issuer           string              `json:"issuer"`
	ClientID         string              `json:"client_id"`
	ClientSecretFile string              `json:"client_secret_file"`
	Scopes           []string            `json:"scopes"`
	NameClaim        string              `json:"name_claim"`
	GroupsClaim      string              `json:"groups_claim"`
	Groups           []auth.GroupMapping `json:"groups"`
}

func (f configFile) publicURL(errs *input.Errors) string {
	if f.PublicURL == "" {
		if f.SignIn.OIDC != nil {
			errs.Add("/sign_in/oidc", "needs public_url, to which the provider sends people back")
		}
		return ""
	}
	address, ok := webAddress(strings.TrimSuffix(f.PublicURL, "/"))
	if !ok || address.Path != "" {
		errs.Add("/public_url", "must be an address with no path, such as https://fitout.example.com")
		return ""
	}
	return address.Scheme + "://" + strings.ToLower(address.Host)
}

func (s *oidcSection) read(errs *input.Errors, loadSecret secretReader) *auth.OIDC {
	if s == nil {
		return nil
	}
	validateIssuer(errs, "/sign_in/oidc/issuer", s.Issuer)
	provider := &auth.OIDC{
		Issuer: s.Issuer, ClientID: s.ClientID, Scopes: []string{"openid", "email", "profile"},
		NameClaim: cmp.Or(s.NameClaim, "email"), GroupsClaim: cmp.Or(s.GroupsClaim, "groups"), Groups: s.Groups,
	}
	if s.Scopes != nil {
		provider.Scopes = append([]string{"openid"}, slices.DeleteFunc(s.Scopes, func(scope string) bool { return scope == "openid" })...)
	}
	if s.ClientSecretFile != "" {
		var err error
		if provider.ClientSecret, err = loadSecret(s.ClientSecretFile); err != nil {
			errs.Add("/sign_in/oidc/client_secret_file", "%v", err)
		}
	}
	return provider
}

func validateIssuer(errs *input.Errors, pointer, text string) {
	if issuer, ok := webAddress(text); !ok || issuer.Scheme != "https" && !isLoopback(issuer.Hostname()) {
		errs.Add(pointer, "must be an https address with no query; http will do only on loopback")
	}
}

func webAddress(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && (address.Scheme == "https" || address.Scheme == "http") &&
		address.Hostname() != "" && address.User == nil && !strings.ContainsAny(text, "?#")
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

type secretReader func(path string) (string, error)

// readSecret keeps the path out of its errors, since someone may have put the secret itself there.
func readSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return "", errors.New("cannot be read: " + failure.Err.Error())
	}
	text, err := input.AsUTF8(data)
	if err != nil {
		return "", errors.New("names a file that is not UTF-8 text")
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", errors.New("names an empty file")
	}
	return secret, nil
}
