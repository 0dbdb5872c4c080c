// Package wire reads and writes the HTTP protocols of the AWS services that the sandbox serves.
package wire

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Scope is one region of one account.
type Scope struct {
	Account string
	Region  string
}

// Partition returns the partition that the region belongs to.
func (s Scope) Partition() string {
	for prefix, partition := range partitions {
		if strings.HasPrefix(s.Region, prefix) {
			return partition
		}
	}
	return "aws"
}

// partitions maps region prefixes to the partitions that moto knows.
var partitions = map[string]string{
	"cn-":      "aws-cn",
	"us-gov-":  "aws-us-gov",
	"us-iso-":  "aws-iso",
	"us-isob-": "aws-iso-b",
	"eusc-":    "aws-eusc",
}

// Request is a call to an AWS service, read in full.
type Request struct {
	Scope
	Service   string
	Operation string // Empty for a REST service until its routes have been asked.
	AccessKey string
	Caller    Principal

	Method string
	Host   string
	URL    *url.URL
	Header http.Header
	Body   []byte
	Form   url.Values // The parameters, for a service that takes them as a form.

	// PageSize, when it is not zero, overrides the length of a list's pages.
	PageSize int
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d{8}/([a-z0-9-]+)/([a-z0-9-]+)/aws4_request`)

// Read takes the service and region of a call from the scope of its signature, which it does not verify.
// It leaves the account and the principal for the caller to work out from the access key.
func Read(r *http.Request) (*Request, error) {
	scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		return nil, Errorf(http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token")
	}
	req := &Request{
		Scope: Scope{Region: scope[2]}, Service: scope[3], AccessKey: scope[1],
		Method: r.Method, Host: r.Host, URL: r.URL, Header: r.Header,
	}
	if req.Service == "monitoring" { // CloudWatch signs with another name than IAM knows it by.
		req.Service = "cloudwatch"
	}
	protocol, served := protocols[req.Service]
	if !served {
		return nil, Errorf(http.StatusNotImplemented, "NotImplemented", "The sandbox does not serve %s.", req.Service)
	}
	var err error
	if req.Body, err = io.ReadAll(r.Body); err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	switch protocol {
	case query, ec2Query:
		if req.Form, err = url.ParseQuery(string(req.Body)); err != nil {
			return nil, Errorf(http.StatusBadRequest, "MalformedQueryString", "%v", err)
		}
		req.Operation = req.Form.Get("Action")
	case jsonRPC:
		_, req.Operation, _ = strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	case cborRPC:
		_, req.Operation, _ = strings.Cut(r.URL.Path, "/operation/")
	case restJSON:
	}
	return req, nil
}

// IsWrite reports whether the operation can change anything. A refresh of insights only has EKS read the cluster.
func (r *Request) IsWrite() bool {
	for _, verb := range []string{"Get", "List", "Describe", "AssumeRole", "Simulate", "StartInsightsRefresh"} {
		if strings.HasPrefix(r.Operation, verb) {
			return false
		}
	}
	return true
}

type protocol int

const (
	query protocol = iota
	ec2Query
	jsonRPC
	restJSON
	cborRPC
)

var protocols = map[string]protocol{
	"autoscaling": query,
	"cloudwatch":  cborRPC,
	"ec2":         ec2Query,
	"eks":         restJSON,
	"events":      jsonRPC,
	"iam":         query,
	"kms":         jsonRPC,
	"sqs":         jsonRPC,
	"ssm":         jsonRPC,
	"sts":         query,
}

// Serves reports whether the sandbox has a service of that name.
func Serves(service string) bool {
	_, ok := protocols[service]
	return ok
}
