package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/web/form"
)

// showInForm writes an error into a form if the sender can fix it there, and gives the status with which to show the form again.
// Any other error comes back.
func (s *server) showInForm(r *http.Request, sent *form.Form, err error) (int, error) {
	refusal, refused := errors.AsType[*problem.Error](err)
	if errs, invalid := errors.AsType[input.Errors](err); invalid {
		sent.SetErrors(errs)
	} else if refused && refusal.Reason != problem.NotFound && refusal.Reason != problem.Unauthenticated {
		sent.Problems = append(sent.Problems, form.Problem{Detail: refusal.Message})
	} else {
		return 0, err
	}
	return s.problemOf(r, err).status, nil
}

// versionIn is that of the object as a form showed it. A form that is sent back with a fault keeps it, and a fresh one has the present one.
func versionIn(fields url.Values, present int64) int64 {
	version, _ := strconv.ParseInt(fields.Get("version"), 10, 64) // What is no number is none.
	return cmp.Or(version, present)
}

func controlID(f *form.Field) string {
	return "field-" + f.Scope + strings.ReplaceAll(f.Name, ".", "-")
}

func controlAttributes(f *form.Field) templ.Attributes {
	id := controlID(f)
	attributes := templ.Attributes{"id": id, "name": f.Name, "aria-describedby": id + "-faults " + id + "-hint"}
	if f.Secret {
		attributes["data-secret"] = true
	}
	if f.Required && f.Control != form.Group {
		attributes["aria-required"] = "true"
	}
	if len(f.Errors) > 0 {
		attributes["aria-invalid"] = "true"
	}
	return attributes
}

// placeholderOf shows a field's default, or else how to write it.
func placeholderOf(f *form.Field) string {
	switch {
	case f.Default != "":
		return "Default: " + f.Default
	case f.Control == form.Lines:
		return "One on each line"
	case f.Control == form.Pairs && f.InPatch:
		return "key=value on each line; key- removes one"
	case f.Control == form.Pairs:
		return "key=value on each line"
	case f.Control == form.YAML:
		return "path.to.key=value on each line, or YAML"
	case f.InPatch && f.Control != form.Rows:
		return unchanged
	}
	return ""
}

const unchanged = "Unchanged"

// blankOption is the choice that leaves a field unset.
func blankOption(f *form.Field) string {
	switch {
	case f.Required:
		return "Choose…"
	case f.InPatch:
		return unchanged
	case f.Default != "":
		return "Default: " + f.Default
	}
	return "Not set"
}

// isOneLine is false for text with a line break, which an input would drop.
func isOneLine(f *form.Field) bool {
	return (f.Control == form.Text || f.Control == form.Integer) && !strings.Contains(f.Typed, "\n")
}

func rowsOf(f *form.Field) int {
	const fewest, most = 2, 16
	return min(max(strings.Count(f.Typed, "\n")+1, fewest), most)
}
