package cloud

import (
	"context"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Write describes an SDK call as a write that the executor may make. The target may be empty
// where a resource has only one write of the operation.
func Write[In, Out, Options any](
	operation, target string, call func(context.Context, *In, ...func(*Options)) (*Out, error), input *In,
) plan.Write {
	return plan.Write{Operation: operation, Target: target, IDName: "aws_request_id", Do: func(ctx context.Context) (string, error) {
		var answer receipt
		_, err := call(context.WithValue(ctx, receiptKey{}, &answer), input)
		return answer.requestID, err
	}}
}

// A receipt in a call's context marks the call as a write, and takes its request id.
// The SDK's output types share no interface through which to read it.
type (
	receipt    struct{ requestID string }
	receiptKey struct{}
)

func receiptIn(ctx context.Context) *receipt {
	found, _ := ctx.Value(receiptKey{}).(*receipt)
	return found
}

func isWrite(ctx context.Context) bool { return receiptIn(ctx) != nil }

func addReceiptMiddleware(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("FitoutReceipt", fillReceipt), middleware.Before)
}

func fillReceipt(
	ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	if answer := receiptIn(ctx); answer != nil {
		answer.requestID, _ = awsmiddleware.GetRequestIDMetadata(metadata)
	}
	return out, metadata, err
}

// Paginator is any of the SDK's paginators.
type Paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (*Page, error)
}

// All gathers the items of every page.
func All[Page, Options, Item any](ctx context.Context, pages Paginator[Page, Options], items func(*Page) []Item) ([]Item, error) {
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

const concurrentReads = 12

// Together makes reads at the same time, and returns the first error.
func Together(reads ...func() error) error {
	return Each(reads, func(_ int, read func() error) error { return read() })
}

// Each makes one read for every item at the same time, and returns the first error.
func Each[Item any](items []Item, read func(i int, item Item) error) error {
	var group errgroup.Group
	group.SetLimit(concurrentReads)
	for i, item := range items {
		group.Go(func() (err error) {
			defer panics.Recover(&err)
			return read(i, item)
		})
	}
	return group.Wait()
}
