// Package cloud is Fitout's access to AWS: clients for a cluster's account, rate limits, the read cache, single audited writes,
// partitions, and the one place where AWS's errors are classified.
package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	callTimeout     = 20 * time.Second
	readAttempts    = 5
	readBackoff     = 2 * time.Second
	idleConnections = 64
	// There is room for a sweep of 1,000 clusters with a role each. One that is pushed out costs another AssumeRole.
	maxSessions = 1500
	maxLimiters = 10_000
)

// Connector opens sessions from Fitout's own credentials, keeps them for reuse, and paces their calls.
type Connector struct {
	base      aws.Config
	rates     Rates
	onAttempt func(context.Context, Attempt)
	sessions  *lruCache[sessionKey, Clients]
	limiters  *lruCache[limiterKey, serviceLimiter]
	// policyDocuments maps a policyVersionKey to a document.
	policyDocuments *cache.LRUExpireCache
}

// A role is assumed in each region apart, so that a region whose STS is off or down fails alone.
type sessionKey struct {
	Route
	name string
}

type limiterKey struct{ account, region, service string }

// LoadConnector reads credentials and endpoints as every AWS program does.
func LoadConnector(ctx context.Context) (*Connector, error) {
	client := awshttp.NewBuildableClient().WithTimeout(callTimeout).
		WithTransportOptions(func(transport *http.Transport) { transport.MaxIdleConnsPerHost = idleConnections })
	base, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(client), config.WithLogger(logging.Nop{}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return nil, fmt.Errorf("AWS_PROFILE: the shared AWS config has no profile %q", missing.Profile)
	} else if err != nil {
		return nil, fmt.Errorf("loading the AWS configuration: %w", err)
	}
	if endpoint, err := url.Parse(aws.ToString(base.BaseEndpoint)); base.BaseEndpoint != nil && (err != nil || endpoint.Host == "") {
		return nil, errors.New("AWS_ENDPOINT_URL must be an address that starts with https:// or http://")
	}
	// Otherwise each service client builds a connection pool of its own.
	if buildable, ok := base.HTTPClient.(*awshttp.BuildableClient); ok {
		base.HTTPClient = buildable.Freeze()
	}
	return NewConnector(base), nil
}

// NewConnector uses a configuration that is already loaded.
func NewConnector(base aws.Config) *Connector {
	return &Connector{
		base: base, rates: DefaultRates(), onAttempt: func(context.Context, Attempt) {},
		sessions: newLRUCache[sessionKey, Clients](maxSessions), limiters: newLRUCache[limiterKey, serviceLimiter](maxLimiters),
		policyDocuments: cache.NewLRUExpireCache(maxPolicyVersions),
	}
}

// With is a new connector with the same credentials. It has these rates in place of those services' defaults,
// and tells onAttempt of every attempt as it ends.
func (c *Connector) With(rates Rates, onAttempt func(context.Context, Attempt)) *Connector {
	changed := NewConnector(c.base)
	maps.Copy(changed.rates, rates)
	changed.onAttempt = onAttempt
	return changed
}

// Region is that of Fitout's own AWS configuration, which may have none.
func (c *Connector) Region() string { return c.base.Region }

func (c *Connector) limiterFor(attempt Attempt) serviceLimiter {
	key := limiterKey{attempt.Account, attempt.Region, attempt.Service}
	if key.service == "iam" {
		key.region = "" // One endpoint serves a whole partition.
	}
	return c.limiters.get(key, func() serviceLimiter { return newServiceLimiter(cmp.Or(c.rates[key.service], unlistedRate)) })
}

// Route says how to reach a cluster's account.
type Route struct {
	Region string
	// RoleARN is empty where Fitout's own credentials will do.
	RoleARN    string
	ExternalID string
	// Background marks calls that nobody is waiting for. They have a lower rate limit of their own.
	Background bool
}

// Clients reach one account and region.
type Clients struct {
	AutoScaling *autoscaling.Client
	CloudWatch  *cloudwatch.Client
	EC2         *ec2.Client
	EKS         *eks.Client
	Events      *eventbridge.Client
	IAM         *iam.Client
	KMS         *kms.Client
	SQS         *sqs.Client
	SSM         *ssm.Client
	STS         *sts.Client
	// roleARN is the role that the clients assume, if any.
	roleARN        string
	policyVersions policyVersions
}

// Target is a cluster, with the clients that reach it.
type Target struct {
	Clients
	Place
	Cluster string
}

// Connect makes no call. The role is assumed on first use, under a session name that CloudTrail shows,
// and the same route and name get the same clients and credentials again.
func (c *Connector) Connect(route Route, sessionName string) Clients {
	key := sessionKey{route, sessionName}
	if route.RoleARN == "" {
		key.name = "" // Fitout's own credentials serve every session.
	}
	clients := c.sessions.get(key, func() Clients { return c.newClients(route, key.name) })
	clients.policyVersions = policyVersions{c.policyDocuments, sessionKey{route, sessionName}}
	return clients
}

func (c *Connector) settings(route Route, through attemptMiddleware) aws.Config {
	settings := c.base.Copy()
	settings.Region = route.Region
	settings.APIOptions = append(slices.Clip(settings.APIOptions), through.addTo)
	return settings
}

func (c *Connector) roleProvider(route Route, sessionName string) *stscreds.AssumeRoleProvider {
	ownConfig := c.settings(route, attemptMiddleware{connector: c, background: route.Background}) // STS counts the call against the caller's account.
	ownConfig.Retryer = func() aws.Retryer { return newReadRetryer() }
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(ownConfig), route.RoleARN, func(options *stscreds.AssumeRoleOptions) {
		options.RoleSessionName = sessionName
		options.ExternalID = lo.EmptyableToPtr(route.ExternalID)
	})
}

func (c *Connector) assume(route Route, sessionName string) *aws.CredentialsCache {
	provider := c.roleProvider(route, sessionName)
	retrieve := func(ctx context.Context) (aws.Credentials, error) {
		credentials, err := provider.Retrieve(ctx)
		// An opt-in region that Fitout's own account has not enabled does not know its credentials. A session from another region is valid there.
		if _, code := outcomeOf(err); code == "InvalidClientTokenId" && c.Region() != "" && c.Region() != route.Region {
			home := route
			home.Region = c.Region()
			return c.roleProvider(home, sessionName).Retrieve(ctx)
		}
		return credentials, err
	}
	// Given the provider itself, the cache would repeat a refusal after its cause is fixed, and answer a failed renewal with expired keys.
	return aws.NewCredentialsCache(aws.CredentialsProviderFunc(retrieve),
		func(options *aws.CredentialsCacheOptions) { options.ExpiryWindow = time.Minute })
}

func (c *Connector) newClients(route Route, sessionName string) Clients {
	through := attemptMiddleware{connector: c, background: route.Background}
	if route.RoleARN != "" {
		role, _ := PlaceOf(route.RoleARN) // STS refuses one that is malformed.
		through.account, through.assumed = role.Account, c.assume(route, sessionName)
	}
	settings := c.settings(route, through)
	if through.assumed != nil {
		settings.Credentials = through.assumed
	}
	retryer := writeOnceRetryer{newReadRetryer()}
	settings.Retryer = func() aws.Retryer { return retryer }
	settings.APIOptions = append(settings.APIOptions, addReceiptMiddleware, cachingSession{c, sessionKey{route, sessionName}}.addTo)
	return Clients{
		AutoScaling: autoscaling.NewFromConfig(settings),
		CloudWatch:  cloudwatch.NewFromConfig(settings),
		EC2:         ec2.NewFromConfig(settings),
		EKS:         eks.NewFromConfig(settings),
		Events:      eventbridge.NewFromConfig(settings),
		IAM:         iam.NewFromConfig(settings),
		KMS:         kms.NewFromConfig(settings),
		SQS:         sqs.NewFromConfig(settings),
		SSM:         ssm.NewFromConfig(settings),
		STS:         sts.NewFromConfig(settings),

		roleARN: route.RoleARN,
	}
}

func newReadRetryer() *retry.Standard {
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxAttempts = readAttempts
		options.MaxBackoff = readBackoff
		options.RateLimiter = ratelimit.None // The executor has its own deadline.
	})
}

var errWriteNotRetried = errors.New("a write is not sent twice")

// writeOnceRetryer leaves a failed write to the executor, which observes the resource before it tries again,
// and audits every attempt.
type writeOnceRetryer struct{ *retry.Standard }

func (r writeOnceRetryer) GetRetryToken(ctx context.Context, cause error) (func(error) error, error) {
	if isWrite(ctx) {
		return nil, errWriteNotRetried
	}
	return r.Standard.GetRetryToken(ctx, cause)
}
