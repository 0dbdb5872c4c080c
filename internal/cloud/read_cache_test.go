package cloud_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// slowIAM counts its calls, and takes a second of the fake clock for each. It has one answer for every operation.
type slowIAM struct {
	calls atomic.Int32
	// errorCode, if set, is the answer.
	errorCode string
	document  string
}

var versionCreated = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func (s *slowIAM) Do(request *http.Request) (*http.Response, error) {
	if err := request.ParseForm(); err != nil {
		return nil, err
	}
	s.calls.Add(1)
	select {
	case <-time.After(time.Second):
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	status, body := http.StatusOK, fmt.Sprintf(`<%[1]sResponse><%[1]sResult>
		<Role><RoleName>app</RoleName><Tags><member><Key>team</Key><Value>shop</Value></member></Tags></Role>
		<SummaryMap><entry><key>Roles</key><value>7</value></entry></SummaryMap>
		<PolicyVersion><Document>%s</Document><CreateDate>%s</CreateDate></PolicyVersion>
		</%[1]sResult></%[1]sResponse>`, request.Form.Get("Action"), s.document, versionCreated.Format(time.RFC3339))
	if s.errorCode != "" {
		status, body = http.StatusBadRequest, "<ErrorResponse><Error><Code>"+s.errorCode+"</Code></Error></ErrorResponse>"
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body))}, nil
}

var ownCredentials = cloud.Route{Region: "us-east-1"}

func withSlowIAM(t *testing.T, test func(*testing.T, *slowIAM, *cloud.Connector)) {
	synctest.Test(t, func(t *testing.T) {
		service := &slowIAM{}
		test(t, service, cloud.NewConnector(aws.Config{
			HTTPClient: service, BaseEndpoint: new("http://127.0.0.1"), Credentials: credentials.NewStaticCredentialsProvider("own", "own", ""),
		}))
	})
}

func TestWhatTheReadCacheSendsAgain(t *testing.T) {
	type call func(context.Context, cloud.Clients) error
	otherRole := func(ctx context.Context, clients cloud.Clients) error {
		_, err := clients.IAM.GetRole(ctx, &iam.GetRoleInput{RoleName: new("other")})
		return err
	}
	otherOperation := func(ctx context.Context, clients cloud.Clients) error {
		_, err := clients.IAM.ListRoleTags(ctx, &iam.ListRoleTagsInput{RoleName: new("app")})
		return err
	}
	bareWrite := func(ctx context.Context, clients cloud.Clients) error {
		_, err := clients.IAM.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: new("app")})
		return err
	}
	inNewCache := func(ctx context.Context, clients cloud.Clients) error { return read(cloud.WithReadCache(ctx), clients) }
	for name, c := range map[string]struct {
		first, second call
		secondRoute   cloud.Route
		errorCode     string
		wantCalls     int32
	}{
		"not the same read":                            {first: read, second: read, wantCalls: 1},
		"not one that found none":                      {first: read, second: read, errorCode: "NoSuchEntity", wantCalls: 1},
		"not one that was denied":                      {first: read, second: read, errorCode: "AccessDenied", wantCalls: 1},
		"one that failed":                              {first: read, second: read, errorCode: "ServiceFailure", wantCalls: 2},
		"one that was throttled":                       {first: read, second: read, errorCode: "Throttling", wantCalls: 10},
		"another input":                                {first: read, second: otherRole, wantCalls: 2},
		"another operation":                            {first: read, second: otherOperation, wantCalls: 2},
		"another session":                              {first: read, second: read, secondRoute: cloud.Route{Region: "eu-west-1"}, wantCalls: 2},
		"a read in a nested cache":                     {first: read, second: inNewCache, wantCalls: 2},
		"a write":                                      {first: write, second: write, wantCalls: 2},
		"a write that is not made through cloud.Write": {first: bareWrite, second: bareWrite, wantCalls: 2},
	} {
		t.Run(name, func(t *testing.T) {
			withSlowIAM(t, func(t *testing.T, service *slowIAM, connector *cloud.Connector) {
				service.errorCode = c.errorCode
				ctx := cloud.WithReadCache(t.Context())
				first := c.first(ctx, connector.Connect(ownCredentials, ""))
				second := c.second(ctx, connector.Connect(cmp.Or(c.secondRoute, ownCredentials), ""))
				equal(t, "calls", service.calls.Load(), c.wantCalls)
				equal(t, "whether it failed", first != nil, c.errorCode != "")
				firstFailure, _ := cloud.Classify(first)
				secondFailure, _ := cloud.Classify(second)
				equal(t, "the second failure", secondFailure, firstFailure)
			})
		})
	}
}

func TestConcurrentReadsAreSentOnceAndShareNothing(t *testing.T) {
	withSlowIAM(t, func(t *testing.T, service *slowIAM, connector *cloud.Connector) {
		ctx, client := cloud.WithReadCache(t.Context()), connector.Connect(ownCredentials, "").IAM
		readAndChange := func() {
			role, roleErr := client.GetRole(ctx, &iam.GetRoleInput{RoleName: new("app")})
			summary, summaryErr := client.GetAccountSummary(ctx, &iam.GetAccountSummaryInput{})
			if err := cmp.Or(roleErr, summaryErr); err != nil {
				t.Error(err)
				return
			}
			equal(t, "the tag", *role.Role.Tags[0].Value, "shop")
			equal(t, "the number of roles", summary.SummaryMap["Roles"], 7)
			*role.Role.Tags[0].Value, summary.SummaryMap["Roles"] = "changed", 0
		}
		var readers sync.WaitGroup
		for range 10 {
			readers.Go(readAndChange)
		}
		readers.Wait()
		readAndChange()
		equal(t, "calls", service.calls.Load(), 2)
	})
}

func TestACancelledReadFailsOnlyItsOwnCaller(t *testing.T) {
	for name, c := range map[string]struct {
		senderTimeout, waiterTimeout time.Duration
		wantCalls                    int32
	}{
		"the sender": {time.Millisecond, time.Minute, 2},
		"a waiter":   {time.Minute, time.Millisecond, 1},
	} {
		t.Run(name, func(t *testing.T) {
			withSlowIAM(t, func(t *testing.T, service *slowIAM, connector *cloud.Connector) {
				shared := cloud.WithReadCache(t.Context())
				var readers sync.WaitGroup
				for _, timeout := range []time.Duration{c.senderTimeout, c.waiterTimeout} {
					readers.Go(func() {
						ctx, cancel := context.WithTimeout(shared, timeout)
						defer cancel()
						equal(t, "whether it failed", read(ctx, connector.Connect(ownCredentials, "")) != nil, timeout < time.Second)
					})
					synctest.Wait()
				}
				readers.Wait()
				equal(t, "calls", service.calls.Load(), c.wantCalls)
			})
		})
	}
}

func TestWhenAPolicyVersionIsReadAgain(t *testing.T) {
	for name, c := range map[string]struct {
		policyCreated time.Time
		padding       int
		// These describe the second read, where it differs from the first.
		policyID, versionID, session string
		after                        time.Duration
		wantAgain                    bool
	}{
		"not in the next pass":               {after: time.Minute},
		"a new default version":              {versionID: "v2", wantAgain: true},
		"a policy that was made again":       {policyID: "ANPA2", wantAgain: true},
		"another session":                    {session: "two", wantAgain: true},
		"much later in the same session":     {after: time.Hour, wantAgain: true},
		"a version that predates its policy": {policyCreated: versionCreated.Add(time.Minute), wantAgain: true},
		"a very large document":              {padding: 100_000, wantAgain: true},
	} {
		t.Run(name, func(t *testing.T) {
			withSlowIAM(t, func(t *testing.T, service *slowIAM, connector *cloud.Connector) {
				get := func(session, policyID, versionID string) (string, error) {
					policy := &iamtypes.Policy{
						Arn: new("arn:aws:iam::111111111111:policy/app"), PolicyId: &policyID, DefaultVersionId: &versionID,
						CreateDate: new(cmp.Or(c.policyCreated, versionCreated)),
					}
					return connector.Connect(ownCredentials, session).DefaultPolicyDocument(t.Context(), policy)
				}
				service.document = "document" + strings.Repeat("x", c.padding)
				if document, err := get("one", "ANPA1", "v1"); err != nil || document != service.document {
					t.Fatalf("the first read gave %.20q and %v", document, err)
				}
				time.Sleep(c.after)
				service.errorCode = "AccessDenied"
				document, err := get(cmp.Or(c.session, "one"), cmp.Or(c.policyID, "ANPA1"), cmp.Or(c.versionID, "v1"))
				equal(t, "whether the denial shows", cloud.IsDenied(err), c.wantAgain)
				equal(t, "whether the document is remembered", document == service.document, !c.wantAgain)
			})
		})
	}
}
