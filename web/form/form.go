// Package form makes HTML forms from the schemas of the OpenAPI document, and turns what is typed into them into
// the bodies that the API takes, and back. It renders nothing.
package form

import (
	"net/url"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// Control is how a field is typed in.
type Control int

// The controls. A blank one leaves its field unset.
const (
	Text     Control = iota
	LongText         // several lines
	Integer
	Boolean
	Choice
	Ticks // a list of strings, out of some options
	Lines // a list of strings, one on each line
	Pairs // a map of strings, with key=value on each line
	YAML  // anything else
	Group // an object, whose fields have controls of their own
)

// Field is one property of a schema, and what has been typed for it.
type Field struct {
	// Name is the control's, such as spec.disk.size_gib. Key is its last part.
	Name, Key string
	// Scope tells its control from that of another form on the page which has the same name.
	Scope       string
	Label       string
	Control     Control
	Description string
	Default     string
	Required    bool
	// Common fields are shown first. The others are folded away.
	Common bool
	// Options are the values of a Choice, a Boolean or Ticks.
	Options []string
	// ItemKeys are the fields of each item, in a list of objects.
	ItemKeys []string
	// TakesEmpty is set where an empty string means something else than no value.
	TakesEmpty bool
	// Switched groups are left out, with all their fields, unless they are on.
	Switched bool
	Fields   []*Field

	// Typed is the control's text, or On for a group that is present.
	Typed string
	// Empty makes a blank control stand for an empty string.
	Empty bool
	// Exact is the text that the control began with, as JSON, if that has carriage returns. No browser keeps them.
	Exact  string
	Errors []string

	pattern string
}

// On is what a ticked box sends.
const On = "on"

// EmptyName is the name of the box that sets Empty.
func (f *Field) EmptyName() string { return f.Name + ":empty" }

// ExactName is the name of the hidden control that carries Exact.
func (f *Field) ExactName() string { return f.Name + ":exact" }

func (f *Field) pointer() string { return input.Pointer(strings.Split(f.Name, ".")...) }

// IsSet tells whether the field, or one within it, has a value or an error.
func (f *Field) IsSet() bool {
	return f.Typed != "" || f.Empty || len(f.Errors) > 0 || !f.Switched && slices.ContainsFunc(f.Fields, (*Field).IsSet)
}

// Ticked lists the options of Ticks that are chosen.
func (f *Field) Ticked() []string { return strings.Fields(f.Typed) }

// OptionsInOrder puts the ticked ones first, since a browser sends them in the page's order.
func (f *Field) OptionsInOrder() []string {
	ticked := f.Ticked()
	return append(ticked, slices.DeleteFunc(slices.Clone(f.Options), func(option string) bool { return slices.Contains(ticked, option) })...)
}

// Split gives the fields of a group to show at once, which are the common ones and those in use, and the rest.
func (f *Field) Split() (shown, folded []*Field) {
	for _, field := range f.Fields {
		if field.Common || field.IsSet() {
			shown = append(shown, field)
		} else {
			folded = append(folded, field)
		}
	}
	return shown, folded
}

// Form is the fields of one body.
type Form struct {
	Fields []*Field
	// Problems are all of the fields' errors, and those that belong to no field.
	Problems []Problem

	schema input.Schema
}

// Of makes a blank form for a schema.
func Of(name input.Schema) *Form {
	return &Form{Fields: fieldsOf(name.Describe(), ""), schema: name}
}

// OfRequest makes a blank form for the spec of a request, and for its name, its reason and whether it adopts.
func OfRequest(kind string) *Form {
	request := Of("NewRequest")
	spec := newField(all.Describe(kind).Spec.Describe(), "", "spec")
	spec.Required, spec.Switched = true, false
	request.Field("name").Description = "Tells several of one kind apart. When unset, the node group or service account, or else `default`."
	request.Field("reason").Control, request.Field("adopt").Default = LongText, "false"
	request.Fields = []*Field{spec, request.Field("name"), request.Field("adopt"), request.Field("reason")}
	return request
}

// OfRemoval is OfRequest with the spec as one text, since few removals have one.
func OfRemoval(kind string) *Form {
	request := OfRequest(kind).Without("adopt")
	request.Fields[0] = &Field{
		Name: "spec", Key: "spec", Label: "Spec", Control: YAML,
		Description: "Only for what the removal itself needs, such as `waivers` or `manage_kubernetes: false`, with the kind's required fields.",
	}
	return request
}

// Without drops some fields.
func (f *Form) Without(names ...string) *Form {
	f.Fields = slices.DeleteFunc(f.Fields, func(field *Field) bool { return slices.Contains(names, field.Name) })
	return f
}

// All lists every field, each group before its own.
func (f *Form) All() []*Field { return flatten(f.Fields) }

func flatten(fields []*Field) (flat []*Field) {
	for _, field := range fields {
		flat = append(append(flat, field), flatten(field.Fields)...)
	}
	return flat
}

// Field finds one by its name, or gives nil.
func (f *Form) Field(name string) *Field {
	for _, field := range f.All() {
		if field.Name == name {
			return field
		}
	}
	return nil
}

// Fill fills the form with what a browser has sent.
func (f *Form) Fill(values url.Values) *Form {
	for _, field := range f.All() {
		field.Typed = withPlainLineEnds(strings.Join(values[field.Name], "\n")) // Ticks send a value each.
		field.Empty, field.Exact = values.Get(field.EmptyName()) != "", values.Get(field.ExactName())
	}
	return f
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func withPlainLineEnds(text string) string { return lineEnds.Replace(text) }
