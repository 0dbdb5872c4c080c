// Package reference arranges the OpenAPI document for the pages that show it: in its own order, and with shared parts put in place.
package reference

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
)

// Document is the whole reference.
type Document struct {
	Info    *openapi3.Info
	Tags    openapi3.Tags
	Routes  []Route
	Schemas map[string]Schema
}

// Route is one method of one path.
type Route struct {
	ID, Method, Path     string
	Tags                 []string
	Summary, Description string
	Parameters           []Parameter
	Body                 Message
	Responses            []Entry[Message]
}

// Parameter is in the path, the query or a header.
type Parameter struct {
	Name, In, Description string
	Required              bool
	Schema                Schema
}

// Message is a request's body or a response.
type Message struct {
	Description string
	Content     []Entry[MediaType]
}

// MediaType is a message's content in one format.
type MediaType struct{ Schema Schema }

// Entry is one of a mapping's, in a list that keeps their order.
type Entry[T any] struct {
	Name  string
	Value T
}

// Read gives the document of this binary.
var Read = sync.OnceValues(func() (Document, error) {
	source := input.OpenAPI()
	schemas := lo.MapValues(source.Components.Schemas, func(ref *openapi3.SchemaRef, _ string) Schema { return newSchema(ref) })
	document := Document{Info: source.Info, Tags: source.Tags, Schemas: schemas}
	for _, path := range input.InDocumentOrder(source.Paths.Map(), func(item *openapi3.PathItem) *openapi3.Origin { return item.Origin }) {
		item := source.Paths.Value(path)
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			document.Routes = append(document.Routes, newRoute(method, path, item))
		}
	}
	return document, nil
})

func newRoute(method, path string, item *openapi3.PathItem) Route {
	operation := item.GetOperation(method)
	route := Route{ID: operation.OperationID, Method: method, Path: path, Tags: operation.Tags, Summary: operation.Summary, Description: operation.Description}
	for _, ref := range slices.Concat(item.Parameters, operation.Parameters) {
		p := ref.Value
		route.Parameters = append(route.Parameters, Parameter{p.Name, p.In, p.Description, p.Required, newSchema(p.Schema)})
	}
	if body := operation.RequestBody; body != nil {
		route.Body = newMessage(body.Value.Description, body.Value.Content)
	}
	for _, status := range slices.Sorted(maps.Keys(operation.Responses.Map())) {
		response := operation.Responses.Value(status).Value
		route.Responses = append(route.Responses, Entry[Message]{status, newMessage(lo.FromPtr(response.Description), response.Content)})
	}
	return route
}

func newMessage(description string, content openapi3.Content) Message {
	message := Message{Description: description}
	for _, name := range slices.Sorted(maps.Keys(content)) {
		message.Content = append(message.Content, Entry[MediaType]{name, MediaType{newSchema(content[name].Schema)}})
	}
	return message
}

// IsPublic holds for a route that needs no token.
func (r Route) IsPublic() bool { return input.OperationAt(r.Method, r.Path).Public }

// Curl is a command that calls the route, with the example of its body.
func (d Document) Curl(route Route) string {
	lines := []string{`curl "$FITOUT_URL` + strings.ReplaceAll(route.Path, "{id}", "$ID") + `"`}
	if route.Method != "GET" {
		lines[0] += " -X " + route.Method
	}
	if !route.IsPublic() {
		lines = append(lines, `-H "Authorization: Bearer $FITOUT_TOKEN"`)
	}
	for _, content := range route.Body.Content {
		example := JSON(d.Schemas[content.Value.Schema.Name()].Example, "")
		if example == "" {
			example = "{}"
		}
		lines = append(lines, "-H 'Content-Type: "+content.Name+"'", "-d '"+strings.ReplaceAll(example, "'", `'\''`)+"'")
	}
	return strings.Join(lines, " \\\n  ")
}
