package cloud

import (
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"sync"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
)

// WithReadCache returns a context in which identical AWS reads by the same credentials are sent once, also when they are concurrent.
// Each caller gets its own copy of the result. "Not found" and "denied" are cached too, other failures are not, and writes never are.
//
// The cache does not expire, so use it for one observation of the world: not across a write, and not around a loop that polls.
// It starts empty, even inside another, so reads whose order matters take their own.
func WithReadCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, readCacheKey{}, &readCache{reads: map[readKey]*cachedRead{}})
}

type readCacheKey struct{}

type readCache struct {
	mutex sync.Mutex
	reads map[readKey]*cachedRead
}

// readKey is the same for identical reads. The input's type stands for the service and the operation.
type readKey struct {
	cachingSession
	inputType reflect.Type
	inputJSON string
}

// cachedRead is a read that is in flight until done is closed.
type cachedRead struct {
	done   chan struct{}
	result any
	err    error
	// completed stays false if the sender was cancelled or panicked, which says nothing to those who wait.
	completed bool
}

// get returns a copy of the read's result, and calls send only if nobody else has.
func (c *readCache) get(ctx context.Context, key readKey, send func() (any, error)) (any, error) {
	for {
		read, isNew := c.entry(key)
		if isNew {
			c.fill(ctx, key, read, send)
			return deepCopy(read.result), read.err
		}
		select {
		case <-ctx.Done():
			return nil, &smithy.CanceledError{Err: ctx.Err()}
		case <-read.done:
		}
		if read.completed {
			return deepCopy(read.result), read.err
		}
	}
}

func (c *readCache) entry(key readKey) (read *cachedRead, isNew bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if read, found := c.reads[key]; found {
		return read, false
	}
	c.reads[key] = &cachedRead{done: make(chan struct{})}
	return c.reads[key], true
}

// fill sends a read. A failure that may pass goes to those who are waiting already, and is then forgotten.
func (c *readCache) fill(ctx context.Context, key readKey, read *cachedRead, send func() (any, error)) {
	defer func() {
		outcome, _ := outcomeOf(read.err)
		if isLasting := outcome == Answered || outcome == Absent || outcome == Denied; !read.completed || !isLasting {
			c.mutex.Lock()
			delete(c.reads, key)
			c.mutex.Unlock()
		}
		close(read.done)
	}()
	read.result, read.err = send()
	read.completed = read.err == nil || ctx.Err() == nil
}

// cachingSession is the middleware that serves one session's reads from the cache in their context, if there is one.
type cachingSession struct {
	connector *Connector
	session   sessionKey
}

// addTo puts it before the retries, the rate limits and the metrics, to all of which a cached read is no call.
func (s cachingSession) addTo(stack *middleware.Stack) error {
	return stack.Initialize.Add(s, middleware.After)
}

// ID implements middleware.InitializeMiddleware.
func (cachingSession) ID() string { return "FitoutReadCache" }

var readOperation = regexp.MustCompile(`^(Describe|Get|List)`)

// HandleInitialize implements middleware.InitializeMiddleware.
func (s cachingSession) HandleInitialize(
	ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
	cache, found := ctx.Value(readCacheKey{}).(*readCache)
	if !found || isWrite(ctx) || !readOperation.MatchString(awsmiddleware.GetOperationName(ctx)) {
		return next.HandleInitialize(ctx, in)
	}
	input, err := json.Marshal(in.Parameters)
	if err != nil {
		return next.HandleInitialize(ctx, in)
	}
	out.Result, err = cache.get(ctx, readKey{s, reflect.TypeOf(in.Parameters), string(input)}, func() (any, error) {
		sent, sentMetadata, err := next.HandleInitialize(ctx, in)
		metadata = sentMetadata
		return sent.Result, err
	})
	return out, metadata, err
}
