package kube

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	// A private endpoint usually drops packets, so this is how long it takes to learn that it is out of reach.
	dialTimeout     = 5 * time.Second
	idleTimeout     = time.Minute
	idleConnections = 16
)

// route is all that a connection depends on. Credentials travel with each request.
type route struct{ authority, proxyURL string }

// pools maps a route to its *http.Transport. Handles come and go with each pass over a request,
// and share these connections, which close once they are idle.
var pools sync.Map

var errBadProxy = errors.New("the cluster's proxy_url is not an http, https or socks5 URL")

func poolFor(via route) (*http.Transport, error) {
	if pool, found := pools.Load(via); found {
		return pool.(*http.Transport), nil
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(via.authority)) {
		return nil, errors.New("the cluster's certificate authority holds no certificate")
	}
	pool := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idleConnections,
	}
	if via.proxyURL != "" {
		proxy, err := ParseProxyURL(via.proxyURL)
		if err != nil {
			return nil, err
		}
		pool.Proxy = http.ProxyURL(proxy)
	}
	shared, _ := pools.LoadOrStore(via, utilnet.SetTransportDefaults(pool))
	return shared.(*http.Transport), nil
}

// discardPool has later requests on a route make new connections. Those that are in use close once they have been idle.
func discardPool(via route, pool *http.Transport) {
	pools.CompareAndDelete(via, pool)
	pool.CloseIdleConnections()
}

// ParseProxyURL checks a cluster's proxy setting. Its error leaves out the URL, which may hold a password.
func ParseProxyURL(text string) (*url.URL, error) {
	proxy, err := url.Parse(text)
	if err != nil || proxy.Host == "" || proxy.Scheme != "http" && proxy.Scheme != "https" && proxy.Scheme != "socks5" {
		return nil, errBadProxy
	}
	return proxy, nil
}
