package state

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

const (
	defaultPageSize = 50
	// MaxPageSize is the most that one page holds, whatever is asked for.
	MaxPageSize = 500
)

// Paging asks for one page of a list.
type Paging struct {
	Size  int
	Token string
}

// Page is part of a list. NextToken is empty on the last.
type Page[Item any] struct {
	Items     []Item
	NextToken string
}

// ListPage reads one page by keyset. A token holds a position and a hash of the filter, and grants nothing:
// every page is authorised anew.
func ListPage[Item any](paging Paging, filter any, position func(Item) int64, list func(after int64, limit int32) ([]Item, error)) (Page[Item], error) {
	if paging.Size < 0 {
		return Page[Item]{}, problem.New(problem.Malformed, "page_size must not be negative.")
	}
	size, scope := min(cmp.Or(paging.Size, defaultPageSize), MaxPageSize), Fingerprint(fmt.Sprintf("%T", filter), filter)[:12]
	var after int64
	if paging.Token != "" {
		var tokenScope string
		text, _ := base64.RawURLEncoding.DecodeString(paging.Token)
		if _, err := fmt.Sscanf(string(text), "%d %s", &after, &tokenScope); err != nil || tokenScope != scope {
			return Page[Item]{}, problem.New(problem.Malformed, "page_token is not from this list with these filters.")
		}
	}
	items, err := list(after, int32(size+1))
	if err != nil {
		return Page[Item]{}, fmt.Errorf("reading a page: %w", err)
	}
	if len(items) <= size {
		return Page[Item]{Items: items}, nil
	}
	next := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %s", position(items[size-1]), scope))
	return Page[Item]{Items: items[:size], NextToken: next}, nil
}

// MapPage converts the items of a page.
func MapPage[From, To any](page Page[From], convert func(From) To) Page[To] {
	items := make([]To, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[To]{Items: items, NextToken: page.NextToken}
}

// Fingerprint hashes plain data.
func Fingerprint(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // Plain data always encodes, and a hash takes any write.
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// ListAll reads every page of one of a service's lists.
func ListAll[Item, Filter any](
	ctx context.Context, caller auth.Caller, list func(context.Context, auth.Caller, Filter, Paging) (Page[Item], error), filter Filter,
) (all []Item, _ error) {
	for paging := (Paging{Size: MaxPageSize}); ; {
		page, err := list(ctx, caller, filter, paging)
		if err != nil {
			return nil, err
		}
		all, paging.Token = append(all, page.Items...), page.NextToken
		if paging.Token == "" {
			return all, nil
		}
	}
}
