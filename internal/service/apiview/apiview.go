// Package apiview converts what the services give into the types of api/openapi.yaml: for the API, the pages and the webhooks.
package apiview

import (
	"encoding/json"

	"github.com/samber/lo"
)

// Each converts a list. The result is never nil, so it encodes as an array.
func Each[From, To any](items []From, convert func(From) To) []To {
	return lo.Map(items, func(item From, _ int) To { return convert(item) })
}

// Strings converts a list of names.
func Strings[Text ~string](items []Text) []string {
	return Each(items, func(item Text) string { return string(item) })
}

// union wraps stored JSON in a generated type that has a choice of schemas. It gives nil for no JSON.
func union[T any, Pointer interface {
	*T
	json.Unmarshaler
}](stored json.RawMessage) *T {
	if len(stored) == 0 {
		return nil
	}
	wrapped := new(T)
	_ = Pointer(wrapped).UnmarshalJSON(stored) // It only copies.
	return wrapped
}
