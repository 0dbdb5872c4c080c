// Package api holds Fitout's OpenAPI document, and the Go types and client generated from it.
package api

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
)

// Document is openapi.yaml.
//
//go:embed openapi.yaml
var Document []byte

// WithToken makes a client send a bearer token with every call.
func WithToken(token string) ClientOption {
	return WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+token)
		return nil
	})
}

// IfMatch has a call refused if its object is no longer at a version.
func IfMatch(version int64) RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		request.Header.Set("If-Match", fmt.Sprintf(`"%d"`, version))
		return nil
	}
}
