package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/validate"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of a request file, for editors",
		Example: "  fitout schema >.fitout-schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := fileSchema()
			if err != nil {
				return err
			}
			return a.writeJSON(schema)
		},
	}
}

type object = map[string]any

// fileSchema has the kind choose the spec's schema. The API's own allows that of any kind, which leaves an editor guessing.
func fileSchema() (object, error) {
	var schema object
	if err := json.Unmarshal(validate.RequestSchema.Standalone(), &schema); err != nil {
		return nil, fmt.Errorf("reading the schema of a request: %w", err)
	}
	definitions := schema["$defs"].(object)
	spec := definitions["Spec"].(object)
	delete(spec, "anyOf")
	spec["type"] = "object"
	allowIAMJSON(definitions)
	definitions["Kind"] = object{"type": "string", "description": "What can be enabled.", "enum": all.Names()}

	namedRemoval := object{
		"required":   []string{"action", "name"},
		"properties": object{"action": object{"enum": []string{kind.ActionRemove, kind.ActionRelease}}, "spec": object{"maxProperties": 0}},
	}
	var byKind []object
	for _, each := range all.Kinds {
		described := each.Describe()
		then := object{"properties": object{"spec": object{"$ref": "#/$defs/" + string(described.Spec)}}}
		if definitions[string(described.Spec)].(object)["required"] != nil {
			then["required"] = []string{"spec"}
		}
		byKind = append(byKind, object{
			"if":   object{"required": []string{"kind"}, "properties": object{"kind": object{"const": described.Name}}, "not": namedRemoval},
			"then": then,
		})
	}
	schema["title"], schema["allOf"] = "Fitout request", byKind
	return schema, nil
}

// allowIAMJSON keeps an editor from marking a pasted policy, wherever a list of statements goes.
func allowIAMJSON(definitions object) {
	pasted := object{"type": []string{"string", "object"}, "anyOf": []object{{"type": "string"}, {"required": []string{"Effect"}}, {"required": []string{"Statement"}}}}
	for _, definition := range definitions {
		properties, _ := definition.(object)["properties"].(object)
		for name, property := range properties {
			list, _ := property.(object)
			if items, _ := list["items"].(object); items["$ref"] == "#/$defs/PolicyStatement" {
				properties[name] = object{"anyOf": []object{list, {"type": []string{"string", "object"}}, {"type": "array", "contains": pasted}}}
			}
		}
	}
}
