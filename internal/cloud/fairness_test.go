package cloud_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Fitout's own account has not enabled it.
const optInRegion = "ap-east-1"

// These tests run the real SDK on synctest's clock, which a socket would stop. So AWS is a function here.
type instantAWS struct {
	mutex sync.Mutex
	// refuse gives the error code for an action, if any.
	refuse   func(action string) string
	attempts []cloud.Attempt
}

func (a *instantAWS) Do(request *http.Request) (*http.Response, error) {
	if err := request.ParseForm(); err != nil {
		return nil, err
	}
	action, status := request.Form.Get("Action"), http.StatusOK
	body := fmt.Sprintf(`<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>a</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
		<Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, time.Now().Add(15*time.Minute).UTC().Format(time.RFC3339))
	code := a.refuse(action)
	if signature := request.Header.Get("Authorization"); strings.Contains(signature, "Credential=own/") && strings.Contains(signature, optInRegion) {
		code = "InvalidClientTokenId"
	}
	if code != "" {
		status, body = http.StatusBadRequest, "<ErrorResponse><Error><Code>"+code+"</Code></Error></ErrorResponse>"
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func (a *instantAWS) count(operation string, outcome cloud.Outcome) (n int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, attempt := range a.attempts {
		if attempt.Operation == operation && attempt.Outcome == outcome {
			n++
		}
	}
	return n
}

func (a *instantAWS) refuseAll(action, code string) {
	a.refuse = func(asked string) string { return map[string]string{action: code}[asked] }
}

// onFakeClock allows 10 calls a second to IAM and STS after a burst of 20, which is 5 and 2 in the background.
func onFakeClock(t *testing.T, test func(*testing.T, *instantAWS, *cloud.Connector)) {
	synctest.Test(t, func(t *testing.T) {
		service, limit := &instantAWS{refuse: func(string) string { return "" }}, cloud.Rate{PerSecond: 10, Burst: 20}
		base := aws.Config{
			Region: "us-east-1", HTTPClient: service, BaseEndpoint: new("http://127.0.0.1"),
			Credentials: credentials.NewStaticCredentialsProvider("own", "own", ""),
		}
		test(t, service, cloud.NewConnector(base).With(cloud.Rates{"iam": limit, "sts": limit}, func(_ context.Context, attempt cloud.Attempt) {
			service.mutex.Lock()
			defer service.mutex.Unlock()
			service.attempts = append(service.attempts, attempt)
		}))
	})
}

var (
	person = cloud.Route{Region: "us-west-2", RoleARN: "arn:aws:iam::111111111111:role/fitout"}
	sweep  = cloud.Route{Region: person.Region, RoleARN: person.RoleARN, Background: true}
)

func read(ctx context.Context, clients cloud.Clients) error {
	_, err := clients.IAM.GetRole(ctx, &iam.GetRoleInput{RoleName: new("app")})
	return err
}

func write(ctx context.Context, clients cloud.Clients) error {
	_, err := cloud.Write("iam:DeleteRole", "", clients.IAM.DeleteRole, &iam.DeleteRoleInput{RoleName: new("app")}).Do(ctx)
	return err
}

func identify(ctx context.Context, clients cloud.Clients) error {
	_, err := clients.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	return err
}

// timed makes calls one after another, and says how long they took.
func timed(t *testing.T, calls int, call func(context.Context, cloud.Clients) error, clients cloud.Clients) time.Duration {
	t.Helper()
	began := time.Now()
	for range calls {
		if err := call(t.Context(), clients); err != nil {
			t.Fatal(err)
		}
	}
	return time.Since(began).Round(time.Millisecond)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestCallsAreLimitedByAccountServiceAndRegion(t *testing.T) {
	onFakeClock(t, func(t *testing.T, _ *instantAWS, connector *cloud.Connector) {
		here := connector.Connect(person, "one")
		elsewhere := connector.Connect(cloud.Route{Region: "eu-west-1", RoleARN: person.RoleARN}, "two")
		otherAccount := connector.Connect(cloud.Route{Region: person.Region, RoleARN: "arn:aws:iam::222222222222:role/fitout"}, "one")
		equal(t, "a burst", timed(t, 20, read, here), 0)
		equal(t, "another account", timed(t, 20, read, otherAccount), 0)
		equal(t, "another service", timed(t, 20, identify, here), 0)
		equal(t, "that service in another region", timed(t, 20, identify, elsewhere), 0)
		equal(t, "IAM from another region", timed(t, 30, read, elsewhere), 3*time.Second)
	})
}

func TestNeitherAPersonNorAWriteWaitsBehindASweep(t *testing.T) {
	onFakeClock(t, func(t *testing.T, _ *instantAWS, connector *cloud.Connector) {
		var crowd sync.WaitGroup
		began := time.Now()
		for range 102 {
			crowd.Go(func() { equal(t, "a sweep's error", read(t.Context(), connector.Connect(sweep, "sweep")), nil) })
		}
		synctest.Wait()
		equal(t, "a rollout's writes", timed(t, 5, write, connector.Connect(sweep, "rollout")), 0)
		equal(t, "a person's reads", timed(t, 20, read, connector.Connect(person, "one")), 0)
		equal(t, "a person's writes", timed(t, 9, write, connector.Connect(person, "one")), 0)
		equal(t, "the read that pays for them", timed(t, 1, read, connector.Connect(person, "one")), time.Second)

		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		failure, _ := cloud.Classify(read(hurried, connector.Connect(sweep, "sweep")))
		equal(t, "the class of a wait that outlasts its caller", failure.Class, cloud.Retry)
		crowd.Wait()
		equal(t, "the sweep", time.Since(began).Round(time.Millisecond), 20*time.Second)
	})
}

func TestThrottlingSlowsCallsUntilItEnds(t *testing.T) {
	onFakeClock(t, func(t *testing.T, service *instantAWS, connector *cloud.Connector) {
		people, background := connector.Connect(person, "one"), connector.Connect(sweep, "sweep")
		service.refuseAll("DeleteRole", "LimitExceededException")
		_ = write(t.Context(), people)
		service.refuseAll("DeleteRole", "Throttling")
		_ = write(t.Context(), background)
		equal(t, "a person's burst, after a full quota and a throttled sweep", timed(t, 19, read, people), 0)

		// AWS now allows two calls a second.
		var second int64
		var used int
		service.refuse = func(string) string {
			if now := time.Now().Unix(); now != second {
				second, used = now, 0
			}
			used++
			if used > 2 {
				return "Throttling"
			}
			return ""
		}
		for began := time.Now(); time.Since(began) < time.Minute; {
			_ = write(t.Context(), people) // Unlike a read, it is not retried, so only the limiter holds it back.
			_ = read(t.Context(), people)
		}
		throttled := service.count("GetRole", cloud.Throttled) + service.count("DeleteRole", cloud.Throttled)
		answered := service.count("GetRole", cloud.Answered) + service.count("DeleteRole", cloud.Answered) - 19
		if throttled > 30 || answered < 50 {
			t.Errorf("of the 120 calls that a minute allows, %d were answered, and %d more were throttled", answered, throttled)
		}

		service.refuse = func(string) string { return "" }
		if took := timed(t, 10, read, people); took < 1500*time.Millisecond {
			t.Errorf("just after throttling, 10 calls took only %s", took)
		}
		timed(t, 200, read, people)
		equal(t, "50 calls once it has recovered", timed(t, 50, read, people), 5*time.Second)
	})
}

func TestCredentialsAreReusedWhileTheyHold(t *testing.T) {
	onFakeClock(t, func(t *testing.T, service *instantAWS, connector *cloud.Connector) {
		assumedAfter := func(route cloud.Route, session string) int {
			timed(t, 3, read, connector.Connect(route, session))
			return service.count("AssumeRole", cloud.Answered)
		}
		service.refuseAll("AssumeRole", "AccessDenied")
		equal(t, "a role that does not trust Fitout is denied", cloud.IsDenied(read(t.Context(), connector.Connect(person, "one"))), true)
		service.refuseAll("", "")
		equal(t, "once it does", assumedAfter(person, "one"), 1)
		equal(t, "in the next pass", assumedAfter(person, "one"), 1)
		equal(t, "for another request", assumedAfter(person, "two"), 2)
		equal(t, "with an external id", assumedAfter(cloud.Route{Region: person.Region, RoleARN: person.RoleARN, ExternalID: "secret"}, "one"), 3)
		time.Sleep(14*time.Minute + time.Second) // On the fake clock.
		equal(t, "as they are about to expire", assumedAfter(person, "one"), 4)

		service.refuseAll("GetRole", "InvalidClientTokenId")
		_ = read(t.Context(), connector.Connect(person, "one"))
		service.refuseAll("", "")
		equal(t, "after AWS has voided them", assumedAfter(person, "one"), 5)

		if _, _, err := (cloud.Target{Clients: connector.Connect(person, "one"), Cluster: "orders"}).KubernetesToken(t.Context()); err != nil {
			t.Fatal(err)
		}
		equal(t, "calls for a Kubernetes token", service.count("GetCallerIdentity", cloud.Answered), 0)

		idle := connector.Connect(person, "two")
		for request := range 2000 {
			connector.Connect(person, fmt.Sprint(request))
			connector.Connect(person, "one")
		}
		equal(t, "for a session in use, after 2,000 others", assumedAfter(person, "one"), 5)
		equal(t, "an idle one is still kept", connector.Connect(person, "two") == idle, false)
	})
}

func TestARegionThatOnlyTheClustersAccountHasEnabledIsReached(t *testing.T) {
	onFakeClock(t, func(t *testing.T, service *instantAWS, connector *cloud.Connector) {
		for _, region := range []string{person.Region, optInRegion} {
			if err := identify(t.Context(), connector.Connect(cloud.Route{Region: region, RoleARN: person.RoleARN}, "one")); err != nil {
				t.Fatal(err)
			}
		}
		var calls []string
		for _, attempt := range service.attempts {
			calls = append(calls, attempt.Operation+" "+attempt.Region)
		}
		equal(t, "the calls", strings.Join(calls, ", "),
			"AssumeRole us-west-2, GetCallerIdentity us-west-2, AssumeRole ap-east-1, AssumeRole us-east-1, GetCallerIdentity ap-east-1")
	})
}

func TestMostOfParameterStoresQuotaIsLeftToApplications(t *testing.T) {
	const serviceLimiter = 40 // Reads a second, for all of an account and region.
	if rate := cloud.DefaultRates()["ssm"]; rate.PerSecond > serviceLimiter/4 || rate.Burst > serviceLimiter {
		t.Errorf("the default is %+v", rate)
	}
}
