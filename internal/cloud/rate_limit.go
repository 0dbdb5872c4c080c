package cloud

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/aws/smithy-go"
	"golang.org/x/time/rate"
)

// Rate limits the calls to one service in one account and region. attemptMiddleware applies it.
type Rate struct {
	PerSecond float64 `json:"per_second"`
	// Burst is how many calls may go at once after a quiet time.
	Burst int `json:"burst"`
}

// Rates are by the service's prefix in IAM, such as "iam" or "events".
type Rates map[string]Rate

// DefaultRates slow no single request: a Karpenter run makes some 60 calls to IAM. AWS counts most operations apart,
// shares each quota with everything else in the account, and publishes none for IAM or EKS.
// So these are ceilings, and throttling finds the true rate.
func DefaultRates() Rates {
	return Rates{
		"autoscaling": {20, 400},
		"cloudwatch":  {9, 100},
		"ec2":         {40, 1000},
		"eks":         {40, 1000},
		"events":      {50, 500},
		"iam":         {60, 3000},
		"kms":         {100, 500},
		"sqs":         {50, 500},
		"ssm":         {10, 40}, // The account's applications read their parameters from the same 40 a second.
		"sts":         {200, 1000},
	}
}

var unlistedRate = Rate{20, 400}

// inBackground leaves room at AWS for the calls that a person waits for.
func (r Rate) inBackground() Rate { return Rate{PerSecond: r.PerSecond / 2, Burst: max(1, r.Burst/10)} }

const (
	// Calls that are in flight together are throttled together, so throttling within this time slows the rate only once.
	throttleWindow = time.Second
	// Without throttling, a rate that was cut doubles in this time.
	doublingTime = 5 * time.Second
	minRate      = 1.0
)

// serviceLimiter paces the calls to one service in one account and region. Background calls have a bucket of their own,
// so however many there are, they take nothing from a person's.
type serviceLimiter struct{ foreground, background *bucket }

func newServiceLimiter(limit Rate) serviceLimiter {
	return serviceLimiter{newBucket(limit), newBucket(limit.inBackground())}
}

func (l serviceLimiter) bucket(background bool) *bucket {
	if background {
		return l.background
	}
	return l.foreground
}

// throttled always slows the background calls, and the foreground calls only if one of those was throttled.
func (l serviceLimiter) throttled(background bool) {
	l.background.slowDown()
	if !background {
		l.foreground.slowDown()
	}
}

// bucket is a token bucket whose rate halves when AWS throttles, and then grows back.
type bucket struct {
	full   Rate
	mutex  sync.Mutex
	tokens *rate.Limiter
	cutAt  time.Time
	// cutTo is 0 while the bucket has its full rate.
	cutTo float64
}

func newBucket(limit Rate) *bucket {
	return &bucket{full: limit, tokens: rate.NewLimiter(rate.Limit(limit.PerSecond), limit.Burst)}
}

// charge counts a call that cannot wait. Those that can will pay for it.
func (b *bucket) charge() *rate.Reservation {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.speedUp()
	return b.tokens.Reserve()
}

// wait returns once a call may go.
func (b *bucket) wait(ctx context.Context) error {
	reservation := b.charge()
	if reservation.Delay() == 0 {
		return nil
	}
	select {
	case <-time.After(reservation.Delay()):
		return nil
	case <-ctx.Done():
		reservation.Cancel()
		return &smithy.CanceledError{Err: ctx.Err()}
	}
}

func (b *bucket) slowDown() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if time.Since(b.cutAt) < throttleWindow {
		return
	}
	b.speedUp()
	b.cutAt, b.cutTo = time.Now(), max(float64(b.tokens.Limit())/2, min(minRate, b.full.PerSecond))
	b.setRate(b.cutTo)
}

func (b *bucket) speedUp() {
	if b.cutTo == 0 {
		return
	}
	if grown := b.cutTo * math.Exp2(float64(time.Since(b.cutAt))/float64(doublingTime)); grown < b.full.PerSecond {
		b.setRate(grown)
		return
	}
	b.cutTo = 0
	b.tokens.SetLimit(rate.Limit(b.full.PerSecond))
	b.tokens.SetBurst(b.full.Burst)
}

// setRate allows no more than a second's calls at once, since AWS's own bucket is empty.
func (b *bucket) setRate(perSecond float64) {
	b.tokens.SetLimit(rate.Limit(perSecond))
	b.tokens.SetBurst(min(b.full.Burst, int(math.Ceil(perSecond))))
}
