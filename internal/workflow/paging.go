package workflow

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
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

// listPage reads one page by keyset. A token holds a position and a hash of the filter, and grants nothing:
// every page is authorised anew.
func listPage[Item any](paging Paging, filter any, position func(Item) int64, list func(after int64, limit int32) ([]Item, error)) (Page[Item], error) {
	if paging.Size < 0 {
		return Page[Item]{}, Refuse(Malformed, "page_size must not be negative.")
	}
	size, scope := min(cmp.Or(paging.Size, defaultPageSize), maxPageSize), fingerprint(fmt.Sprintf("%T", filter), filter)[:12]
	var after int64
	if paging.Token != "" {
		var tokenScope string
		text, _ := base64.RawURLEncoding.DecodeString(paging.Token)
		if _, err := fmt.Sscanf(string(text), "%d %s", &after, &tokenScope); err != nil || tokenScope != scope {
			return Page[Item]{}, Refuse(Malformed, "page_token is not from this list with these filters.")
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

func mapPage[From, To any](page Page[From], convert func(From) To) Page[To] {
	items := make([]To, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[To]{Items: items, NextToken: page.NextToken}
}

// fingerprint hashes plain data.
func fingerprint(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // Plain data always encodes, and a hash takes any write.
	return fmt.Sprintf("%x", hash.Sum(nil))
}
