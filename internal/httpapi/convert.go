package httpapi

import (
	"encoding/json"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/workflow"
)

// each converts a list. The result is never nil, so it encodes as an array.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func texts[Text ~string](items []Text) []string {
	return each(items, func(item Text) string { return string(item) })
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

func paging(size *int, token *string) workflow.Paging {
	return workflow.Paging{Size: lo.FromPtr(size), Token: lo.FromPtr(token)}
}
