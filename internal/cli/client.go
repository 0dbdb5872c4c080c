package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/certs"
)

const (
	defaultListen = "127.0.0.1:8080"
	defaultURL    = "http://" + defaultListen
	callTimeout   = 90 * time.Second
	maxPageSize   = 500
)

// clientFunc is the body of a command that calls the API.
type clientFunc func(ctx context.Context, client *api.Client, args []string) error

// remote runs work against the server at FITOUT_URL.
func (a *app) remote(do clientFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		client, err := a.connect()
		if err != nil {
			return err
		}
		return do(cmd.Context(), client, args)
	}
}

func (a *app) connect() (*api.Client, error) {
	address := cmp.Or(strings.TrimSpace(a.Getenv("FITOUT_URL")), defaultURL)
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("FITOUT_URL must be an address such as " + defaultURL)
	}
	// A redirect would turn a POST into a GET, and a sign-in page in front of the server into an answer.
	httpClient := &http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if file := a.Getenv("FITOUT_CA_FILE"); file != "" {
		roots, err := certs.RootsWith(file)
		if err != nil {
			return nil, fmt.Errorf("FITOUT_CA_FILE: %w", err)
		}
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
		httpClient.Transport = transport
	}
	token, err := findToken(a.Getenv, httpClient, address)
	if err != nil {
		return nil, err
	}
	return api.NewClient(address, api.WithHTTPClient(retryingClient{httpClient, token, newPrinter(a.Err, a.Getenv)}))
}

// apiError is an answer other than success.
type apiError struct{ api.Problem }

func (e apiError) Error() string {
	if len(e.Errors) == 0 {
		return e.Detail
	}
	lines := []string{e.Title + ":"}
	for _, bad := range e.Errors {
		lines = append(lines, fmt.Sprintf("  %s: %s", cmp.Or(bad.Pointer, "the whole"), bad.Detail))
	}
	return strings.Join(lines, "\n")
}

// read decodes the answer to a call.
func read[T any](response *http.Response, err error) (answer T, _ error) {
	if _, ofToken := errors.AsType[tokenError](err); ofToken {
		return answer, err
	} else if _, distrusted := errors.AsType[x509.UnknownAuthorityError](err); distrusted {
		return answer, fmt.Errorf("reaching the server (FITOUT_CA_FILE can name its certificate authority): %w", err)
	} else if err != nil {
		return answer, fmt.Errorf("reaching the server (is FITOUT_URL right?): %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		var problem api.Problem
		if json.NewDecoder(response.Body).Decode(&problem) != nil || problem.Detail == "" {
			problem = api.Problem{Detail: fmt.Sprintf("something other than Fitout answered %s; is FITOUT_URL right?", response.Status)}
		}
		problem.Status = response.StatusCode
		return answer, apiError{problem}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("reading the server's answer (is FITOUT_URL right?): %w", err)
	}
	return answer, nil
}

// isTransient tells whether a call is worth making again, as while the server restarts.
func isTransient(err error) bool {
	if failure, ofToken := errors.AsType[tokenError](err); ofToken {
		return !failure.final
	}
	refused, answered := errors.AsType[apiError](err)
	return !answered || isTransientStatus(refused.Status)
}

func isTransientStatus(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// pageCall asks for one page of a list.
type pageCall func(size *int, token *string) (*http.Response, error)

// eachItem follows a list's pages for up to limit items, or to its end if limit is 0.
func eachItem[Item any](limit int, call pageCall, visit func(Item) error) (more bool, err error) {
	type page struct {
		Items []Item `json:"items"`
		Next  string `json:"next_page_token"`
	}
	if limit < 0 {
		return false, errors.New("--limit must not be negative")
	}
	for seen, token := 0, ""; ; {
		size := maxPageSize
		if limit > 0 {
			size = min(size, limit-seen)
		}
		answer, err := read[page](call(&size, lo.EmptyableToPtr(token)))
		if err != nil {
			return false, err
		}
		for _, item := range answer.Items {
			if err := visit(item); err != nil {
				return false, err
			}
		}
		seen, token = seen+len(answer.Items), answer.Next
		if token == "" || limit > 0 && seen >= limit {
			return token != "", nil
		}
	}
}
