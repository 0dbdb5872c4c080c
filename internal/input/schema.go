package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/api"
)

// DocumentJSON is the OpenAPI document as JSON.
var DocumentJSON = sync.OnceValue(func() []byte {
	return must(yaml.YAMLToJSON(api.Document))
})

const documentURL = "urn:fitout:openapi"

var (
	document = sync.OnceValue(func() any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(DocumentJSON()))) })
	compiled sync.Map
)

// Schema is one of the OpenAPI document's schemas, by name.
type Schema string

func (s Schema) compile() *jsonschema.Schema {
	if known, ok := compiled.Load(s); ok {
		return known.(*jsonschema.Schema)
	}
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource(documentURL, document()))
	schema := must(compiler.Compile(documentURL + "#/components/schemas/" + string(s)))
	compiled.Store(s, schema)
	return schema
}

// must is for the embedded document, which the tests have read before any user does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("reading the embedded OpenAPI document: %v", err))
	}
	return value
}

// Validate normalises a parsed object in place, and lists what is wrong with the result. docs/input.md has the rules.
func (s Schema) Validate(value any) Errors {
	return normaliser{}.check(s.compile(), document(), value)
}

// ValidateStrictly is Check for an object in which a field with no value is a fault.
func (s Schema) ValidateStrictly(value any) Errors {
	return normaliser{keepNullEntries: true, keepUnset: true}.check(s.compile(), document(), value)
}

// NormalisePatch normalises a merge patch for an object of the schema, in place. Only what it is applied to can be checked.
func (s Schema) NormalisePatch(patch map[string]any) Errors {
	n := normaliser{keepNullEntries: true, keepUnset: true}
	n.value(s.compile(), patch, nil, false)
	maps.Copy(patch, untyped(patch).(map[string]any)) // For the fields that the schema does not know.
	return n.faults
}

// CheckSettings is Check for a file of settings, by its own schema in JSON or YAML. Its error is a schema that cannot be used.
func CheckSettings(schemaText []byte, value any) (Errors, error) {
	schema, document, err := compileText(schemaText)
	if err != nil {
		return nil, err
	}
	return normaliser{keepNullEntries: true}.check(schema, document, value), nil
}

// CheckAgainst lists what is wrong with data, which it leaves as it is, by a schema from elsewhere, such as a chart's,
// in JSON or YAML. Its error is a schema that cannot be used.
func CheckAgainst(schemaText []byte, value any) (Errors, error) {
	schema, document, err := compileText(schemaText)
	if err != nil {
		return nil, err
	}
	return validate(schema, document, untyped(value)), nil
}

func compileText(text []byte) (schema *jsonschema.Schema, document any, err error) {
	const name = "urn:fitout:schema"
	if !json.Valid(text) {
		if text, err = yaml.YAMLToJSON(text); err != nil {
			return nil, nil, err
		}
	}
	if document, err = jsonschema.UnmarshalJSON(bytes.NewReader(text)); err != nil {
		return nil, nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A schema may not have Fitout read files or other hosts.
	if err := compiler.AddResource(name, document); err != nil {
		return nil, nil, err
	}
	schema, err = compiler.Compile(name)
	return schema, document, err
}

// Fill decodes an object into a struct, with the schema's defaults for the fields that are unset.
// It fills what it can from an object that fails Check, so that further checks can report on the rest.
func (s Schema) Fill(object json.RawMessage, into any) {
	var value any = map[string]any{}
	_ = json.Unmarshal(object, &value)
	_ = json.Unmarshal(must(json.Marshal(withDefaults(s.compile(), value))), into)
}

// withDefaults copies the objects that it fills, since a default is the schema's own.
func withDefaults(schema *jsonschema.Schema, value any) any {
	schema = resolve(schema)
	if value == nil && schema.Default != nil {
		value = *schema.Default
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		return value
	}
	object = maps.Clone(object)
	for name, property := range schema.Properties {
		if filled := withDefaults(property, object[name]); filled != nil {
			object[name] = filled
		}
	}
	return object
}

func resolve(schema *jsonschema.Schema) *jsonschema.Schema {
	for schema.Ref != nil {
		schema = schema.Ref
	}
	return schema
}
