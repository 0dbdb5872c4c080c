package permission

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// taggedWrites has, for each write whose resource's tags are evaluated, what its path adds to that of the resource.
var taggedWrites = map[string]string{
	"UpdateAddon": "/update", "DeleteAddon": "",
	"UpdateClusterVersion": "/updates", "UpdateClusterConfig": "/update-config",
}

// withResourceTags adds the tags of the add-on or cluster that a call changes.
func (a Account) withResourceTags(ctx context.Context, req wire.Request, own Need) (Need, error) {
	suffix, ok := taggedWrites[req.Operation]
	if !ok {
		return own, nil
	}
	described := *req.URL
	described.Path, described.RawPath = strings.TrimSuffix(described.Path, suffix), ""
	req.Method, req.Operation, req.URL, req.Body = http.MethodGet, "Describe", &described, nil // The path says what.
	answer, err := a.Serve(ctx, &req)
	var live map[string]struct{ Tags map[string]string } // Its one key is the resource's type.
	if err == nil {
		err = json.Unmarshal(answer.Body, &live)
	}
	if err != nil && !isRefusal(err) {
		return own, fmt.Errorf("look up %s: %w", own.Resource, err)
	}
	for _, resource := range live {
		own = own.on(own.Resource, resourceKeys(tagsInMap(resource.Tags)))
	}
	return own, nil
}
