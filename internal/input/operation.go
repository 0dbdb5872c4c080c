package input

import (
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Operation is what the OpenAPI document lets a caller send to one route.
type Operation struct {
	// Public operations need no token.
	Public bool
	// Body is empty where the operation takes none.
	Body Schema
	// Query holds each query parameter, with its schema where that has a name.
	Query map[string]Schema
}

// OperationAt describes a route, given as its method and its path template. An unknown one is not public, and takes nothing.
func OperationAt(method, template string) Operation {
	item := OpenAPI().Paths.Value(template)
	if item == nil || item.GetOperation(method) == nil {
		return Operation{}
	}
	described := item.GetOperation(method)
	operation := Operation{Public: described.Security != nil && len(*described.Security) == 0, Query: map[string]Schema{}}
	if body := described.RequestBody; body != nil {
		operation.Body = schemaAt(body.Value.Content.Get("application/json").Schema.Ref)
	}
	for _, parameter := range described.Parameters {
		if parameter.Value.In == openapi3.ParameterInQuery {
			operation.Query[parameter.Value.Name] = schemaAt(parameter.Value.Schema.Ref)
		}
	}
	return operation
}

const schemasPrefix = "#/components/schemas/"

// schemaAt is the schema that a $ref names.
func schemaAt(ref string) Schema { return Schema(strings.TrimPrefix(ref, schemasPrefix)) }
