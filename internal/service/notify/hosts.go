package notify

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// AllowedHosts are the operator's. A leading *. stands for any subdomain.
type AllowedHosts []string

// An IPv6 address is none, since its zone could end like an allowed name.
var hostName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// Validate says why nothing may be sent to a URL. The error follows the words "the URL", and quotes only the host.
func (allowed AllowedHosts) Validate(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || !hostName.MatchString(parsed.Hostname()) || strings.Contains(address, " ") {
		return errors.New("must be an address such as https://hooks.example.com/fitout")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return errors.New("must have a port from 1 to 65535")
	}
	switch host := strings.ToLower(parsed.Hostname()); {
	case parsed.User != nil:
		return errors.New("must not hold a user name or password")
	case !slices.ContainsFunc(allowed, func(pattern string) bool { return matches(strings.ToLower(pattern), host) }):
		return fmt.Errorf("has the host %s, which is not among notifications.allowed_hosts in the server's config", host)
	case parsed.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback():
		return errors.New("must use https, unless its host is loopback")
	}
	return nil
}

func matches(pattern, host string) bool {
	if domain, anySubdomain := strings.CutPrefix(pattern, "*"); anySubdomain {
		return strings.HasSuffix(host, domain)
	}
	return host == pattern
}

// Host is the only part of a destination's URL that may be shown.
func Host(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
