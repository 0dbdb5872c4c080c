package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/service/problem"
)

type ifMatchKey struct{}

// withIfMatch keeps the header for a handler, since api/overlay.yaml leaves it out of the generated code.
func withIfMatch(ctx context.Context, r *http.Request) context.Context {
	return context.WithValue(ctx, ifMatchKey{}, r.Header.Get("If-Match"))
}

// versionRead is 0 where the caller takes any. A proxy may have weakened the tag, and a shell may have eaten its quotes.
func versionRead(ctx context.Context) (int64, error) {
	header := strings.TrimSpace(ctx.Value(ifMatchKey{}).(string))
	if header == "" || header == "*" {
		return 0, nil
	}
	version, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(header, "W/"), `"`), 10, 64)
	if err != nil || version < 1 {
		return 0, problem.New(problem.Malformed, `If-Match must be one version, such as "3".`)
	}
	return version, nil
}

func etag(version int64) string { return strconv.Quote(strconv.FormatInt(version, 10)) }
