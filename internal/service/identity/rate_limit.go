package identity

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

// rateLimits let each caller make a minute's calls at once.
type rateLimits struct {
	mutex    sync.Mutex
	byCaller map[string]*rate.Limiter
	pruned   time.Time
}

// limit counts a call. The repositories of one pipeline count apart, and a portal's people together.
func (s *Service) limit(caller auth.Caller) error {
	key, perMinute := caller.ID, s.db.Config.CallsPerMinute
	if caller.Source != nil {
		key += " " + caller.Source.Repository
	}
	wait := s.limits.take(key, perMinute, time.Now())
	if wait == 0 {
		return nil
	}
	refusal := problem.New(problem.RateLimited, "You have made over %d calls in a minute. Try again shortly.", perMinute)
	refusal.RetryAfter = wait
	return refusal
}

// take returns how long to wait, or 0 if the call may go on.
func (l *rateLimits) take(key string, perMinute int, now time.Time) time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byCaller == nil {
		l.byCaller = map[string]*rate.Limiter{}
	}
	if now.Sub(l.pruned) > time.Minute {
		maps.DeleteFunc(l.byCaller, func(_ string, limiter *rate.Limiter) bool { return limiter.TokensAt(now) >= float64(perMinute) })
		l.pruned = now
	}
	if l.byCaller[key] == nil {
		l.byCaller[key] = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
	}
	reservation := l.byCaller[key].ReserveN(now, 1)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return wait
}
