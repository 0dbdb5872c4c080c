package input

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// validate gives one plain line for each bad field. The document is the one that the schema was compiled from.
func validate(schema *jsonschema.Schema, document, value any) Errors {
	var errs Errors
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value)); ok {
		explain(&errs, invalid, document)
	}
	return errs
}

func explain(errs *Errors, invalid *jsonschema.ValidationError, document any) {
	pointer := Pointer(invalid.InstanceLocation...)
	switch violation := invalid.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range invalid.Causes {
			explain(errs, cause, document)
		}
	case *kind.Required:
		for _, name := range violation.Missing {
			errs.Add(pointer+Pointer(name), "is required")
		}
	case *kind.AdditionalProperties:
		known, _ := keyword(document, invalid.SchemaURL, "properties").(map[string]any)
		for _, name := range violation.Properties[:min(len(violation.Properties), maxErrors)] {
			errs.Add(pointer+Pointer(name), "unknown field; %s", Suggest(name, slices.Sorted(maps.Keys(known))))
		}
	case *kind.Pattern:
		if rule := keyword(document, invalid.SchemaURL, RuleExtension); rule != nil {
			errs.Add(pointer, "must be %s", rule)
		} else {
			errs.Add(pointer, "must match %s", violation.Want)
		}
	default:
		errs.Add(pointer, "%s", describe(violation))
	}
}

func describe(violation jsonschema.ErrorKind) string {
	switch violation := violation.(type) {
	case *kind.Type:
		if slices.Contains(violation.Want, "string") && (violation.Got == "number" || violation.Got == "boolean") {
			return fmt.Sprintf("must be a string, not a %s; put it in quotes", violation.Got)
		}
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(violation.Want, " or "), violation.Got)
	case *kind.Enum:
		return "must be one of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(violation.Want), "[]"), " ", ", ")
	case *kind.Format:
		return "must have the format " + violation.Want
	case *kind.AnyOf, *kind.OneOf:
		return "has none of the forms that are allowed"
	case *kind.MinLength:
		return tooFew("characters", violation.Want)
	case *kind.MinItems:
		return tooFew("items", violation.Want)
	case *kind.MinProperties:
		return tooFew("entries", violation.Want)
	case *kind.UniqueItems:
		return fmt.Sprintf("has the same item at %d and at %d", violation.Duplicates[0], violation.Duplicates[1])
	case *kind.MaxLength:
		return fmt.Sprintf("has %d characters, and may have %d", violation.Got, violation.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("has %d items, and may have %d", violation.Got, violation.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("has %d entries, and may have %d", violation.Got, violation.Want)
	case *kind.Minimum:
		return "must be at least " + violation.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + violation.Want.RatString()
	default:
		return "breaks a rule: " + violation.LocalizedString(message.NewPrinter(language.English))
	}
}

func tooFew(what string, minimum int) string {
	if minimum == 1 {
		return "must not be empty"
	}
	return fmt.Sprintf("must have at least %d %s", minimum, what)
}

// keyword reads from the schema at a location in a document. The compiled form drops extensions.
func keyword(document any, location, name string) any {
	_, pointer, _ := strings.Cut(location, "#")
	for _, key := range strings.Split(pointer+"/"+name, "/")[1:] {
		object, _ := document.(map[string]any)
		document = object[key]
	}
	return document
}
