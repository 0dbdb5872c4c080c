package eks

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// call is one request, with all that its handler may use. The region is locked while it runs.
type call struct {
	*wire.Request
	params   map[string]string
	clusters map[string]*cluster
	cluster  *cluster // The one that the path names or the call has created, if any.
	moto     *moto.Server
	host     *kube.Host
	faults   Faults

	accountChanges int
	regionLock     sync.Locker // For work that goes on after the answer.
}

func (c *call) decode(input any) error {
	if len(c.Body) == 0 {
		return nil
	}
	if err := json.Unmarshal(c.Body, input); err != nil {
		return invalidParameter("The request body is not valid: %v", err)
	}
	return nil
}

// workInterval is the pause between two steps of the work that goes on after an answer.
const workInterval = 50 * time.Millisecond

// repeat runs a step, with the region locked, until it is done or the cluster has been stopped.
func (c *call) repeat(step func() (done bool)) {
	for done := false; !done; {
		select {
		case <-time.After(workInterval):
		case <-c.cluster.kube.Done():
			return
		}
		c.regionLock.Lock()
		done = step()
		c.regionLock.Unlock()
	}
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

// arn returns the ARN of an EKS resource in the caller's account and region.
func (c *call) arn(format string, args ...any) string {
	return fmt.Sprintf("arn:%s:eks:%s:%s:", c.Partition(), c.Region, c.Account) + fmt.Sprintf(format, args...)
}

// role finds a role of the caller's account. It returns ifMissing when there is none that EKS can see yet.
func (c *call) role(ctx context.Context, arn string, ifMissing error) (moto.Role, error) {
	principal, ok := wire.ParsePrincipal(arn)
	switch {
	case !ok || !principal.IsRole():
		return moto.Role{}, invalidParameter("%q is not a valid role ARN.", arn)
	case principal.Account != c.Account:
		return moto.Role{}, wire.Errorf(http.StatusForbidden, "AccessDeniedException", "Cross-account pass role is not allowed.")
	case c.faults.RoleIsHidden(principal.Name):
		return moto.Role{}, ifMissing
	}
	role, err := c.moto.Role(ctx, c.Region, principal)
	if errors.Is(err, moto.ErrNotFound) {
		return moto.Role{}, ifMissing
	}
	return role, err
}

// checkServiceRole returns refusal unless the role exists and one of the services can assume it.
func (c *call) checkServiceRole(ctx context.Context, arn string, refusal error, services ...string) error {
	role, err := c.role(ctx, arn, refusal)
	if err != nil {
		return err
	}
	for _, service := range services {
		if role.Trust.AllowsService(service, "sts:AssumeRole") {
			return nil
		}
	}
	return refusal
}

const maxPageSize = 100

// page returns the page of items that the call asks for, under the given field, in the order of their keys.
// The token holds a key and not a position, so that a list that changes between pages skips nothing.
func page[V, T any](c *call, field string, items map[string]V, present func(key string, item V) T) (any, error) {
	in := struct {
		MaxResults json.Number
		NextToken  string
	}{json.Number(c.query("maxResults")), c.query("nextToken")}
	if err := c.decode(&in); err != nil { // A list that is a POST has them in its body.
		return nil, err
	}
	size := maxPageSize
	if asked := in.MaxResults.String(); asked != "" {
		var err error
		if size, err = strconv.Atoi(asked); err != nil || size < 1 || size > maxPageSize {
			return nil, invalidParameter("maxResults must be between 1 and %d.", maxPageSize)
		}
	}
	if c.PageSize > 0 {
		size = c.PageSize
	}
	first, err := base64.RawURLEncoding.DecodeString(in.NextToken)
	if err != nil {
		return nil, invalidParameter("The nextToken is not valid.")
	}

	keys := slices.Sorted(maps.Keys(items))
	start, _ := slices.BinarySearch(keys, string(first))
	end := min(start+size, len(keys))
	listed := []T{}
	for _, key := range keys[start:end] {
		listed = append(listed, present(key, items[key]))
	}
	answer := object{field: listed}
	if end < len(keys) {
		answer["nextToken"] = base64.RawURLEncoding.EncodeToString([]byte(keys[end]))
	}
	return answer, nil
}

// pageOfNames is page for the lists that hold only names.
func pageOfNames[V any](c *call, field string, items map[string]V) (any, error) {
	return page(c, field, items, func(name string, _ V) string { return name })
}

// object is the envelope of an answer: EKS wraps each record in a field named after its type.
type object map[string]any

// timestamp is a time in seconds since the epoch. Its fraction lets a client order an access entry and its role.
type timestamp float64

func now() timestamp { return at(time.Now()) }

func at(t time.Time) timestamp { return timestamp(t.UnixMicro()) / 1e6 }

func (t timestamp) add(d time.Duration) timestamp { return t + timestamp(d.Seconds()) }

// The states that most resources share. Most work is done at once, so only the answer to a create or a delete shows one
// in passing.
const (
	statusCreating = "CREATING"
	statusActive   = "ACTIVE"
	statusDeleting = "DELETING"
)

type health struct {
	Issues []healthIssue `json:"issues"`
}

type healthIssue struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func healthy() health { return health{Issues: []healthIssue{}} }

func notFound(format string, args ...any) error {
	return wire.Errorf(http.StatusNotFound, "ResourceNotFoundException", format, args...)
}

func inUse(format string, args ...any) error {
	return wire.Errorf(http.StatusConflict, "ResourceInUseException", format, args...)
}

func invalidParameter(format string, args ...any) error {
	return wire.Errorf(http.StatusBadRequest, "InvalidParameterException", format, args...)
}

func limitExceeded(format string, args ...any) error {
	return wire.Errorf(http.StatusBadRequest, "ResourceLimitExceededException", format, args...)
}

func invalidRequest(format string, args ...any) error {
	return wire.Errorf(http.StatusBadRequest, "InvalidRequestException", format, args...)
}
