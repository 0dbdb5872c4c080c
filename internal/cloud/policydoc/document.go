// Package policydoc builds IAM policy documents, splits them to fit, and compares them by meaning.
package policydoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

// The effects of a statement.
const (
	Allow = "Allow"
	Deny  = "Deny"
)

// Document is an identity, trust or resource policy.
type Document struct {
	Version   string     `json:",omitempty"`
	Statement Statements `json:",omitempty"`
}

// Statement is one rule of a Document.
type Statement struct {
	Sid          string `json:",omitempty"`
	Effect       string
	Principal    Principals `json:",omitempty"`
	NotPrincipal Principals `json:",omitempty"`
	Action       Values     `json:",omitempty"`
	NotAction    Values     `json:",omitempty"`
	Resource     Values     `json:",omitempty"`
	NotResource  Values     `json:",omitempty"`
	Condition    Conditions `json:",omitempty"`
}

// New makes a document in the current policy language.
func New(statements ...Statement) Document {
	return Document{Version: "2012-10-17", Statement: statements}
}

// Parse reads a document in any of the spellings that AWS accepts.
func Parse(text string) (Document, error) {
	var document Document
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return Document{}, fmt.Errorf("reading a policy document: %w", err)
	}
	return document, nil
}

// ParseStrictly is Parse for what a person has typed. It refuses an unknown element, since dropping a misspelt Condition would widen access.
func ParseStrictly(text string) (Document, error) {
	strictly := func(data []byte, into any) error {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		return decoder.Decode(into)
	}
	var outer struct {
		Version, ID string
		Statement   json.RawMessage
	}
	if err := strictly([]byte(text), &outer); err != nil {
		return Document{}, err
	}
	if err := strictly(asList(outer.Statement), new([]Statement)); err != nil {
		return Document{}, err
	}
	return Parse(text)
}

// ParseEncoded reads a document as IAM returns it, percent-encoded.
func ParseEncoded(text string) (Document, error) {
	// Not QueryUnescape: a plus sign is itself here.
	decoded, err := url.PathUnescape(text)
	if err != nil {
		return Document{}, fmt.Errorf("decoding a policy document: %w", err)
	}
	return Parse(decoded)
}

// JSON is the document as compact text.
func (d Document) JSON() string { return compact(d) }

// JSON is the statement as compact text.
func (s Statement) JSON() string { return compact(s) }

// Size is the length that IAM holds against its limits.
func (d Document) Size() int { return utf8.RuneCountInString(d.JSON()) }

// compact leaves <, > and & unescaped, since escapes would count against IAM's limits.
func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings, slices and maps always encode.
	return strings.TrimSuffix(text.String(), "\n")
}

// Statements is a list that may be spelled as its only element.
type Statements []Statement

// UnmarshalJSON reads a list or a lone statement.
func (s *Statements) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(asList(data), (*[]Statement)(s))
}

// Values is a list of strings that may be spelled as its only element.
type Values []string

// UnmarshalJSON reads a list or a lone value. IAM takes a number or a boolean to mean its text.
func (v *Values) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(asList(data), &items); err != nil {
		return err
	}
	*v = make(Values, len(items))
	for i, item := range items {
		if item[0] == '{' || item[0] == '[' {
			return errors.New("a value must be a string, a number or a boolean")
		}
		if json.Unmarshal(item, &(*v)[i]) != nil {
			(*v)[i] = string(item)
		}
	}
	return nil
}

// MarshalJSON writes a lone value bare, which is shorter, and never null, which would be read back as a value.
func (v Values) MarshalJSON() ([]byte, error) {
	switch len(v) {
	case 0:
		return []byte("[]"), nil
	case 1:
		return []byte(compact(v[0])), nil
	}
	return []byte(compact([]string(v))), nil
}

func asList(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("[")) {
		return data
	}
	return fmt.Appendf(nil, "[%s]", data)
}

// Principals maps a type (AWS, Service, Federated) to the principals of that type.
type Principals map[string]Values

// UnmarshalJSON also reads the bare "*", which stands for everyone.
func (p *Principals) UnmarshalJSON(data []byte) error {
	if string(data) == `"*"` {
		*p = Principals{"AWS": {"*"}}
		return nil
	}
	return json.Unmarshal(data, (*map[string]Values)(p))
}

// Conditions maps an operator and a key to the values that pass.
type Conditions map[string]map[string]Values

// Add lets more values pass for an operator and a key.
func (c *Conditions) Add(operator, key string, values ...string) {
	if *c == nil {
		*c = Conditions{}
	}
	if (*c)[operator] == nil {
		(*c)[operator] = map[string]Values{}
	}
	(*c)[operator][key] = append((*c)[operator][key], values...)
}
