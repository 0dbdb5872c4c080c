package cli

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/input"
)

// locateInDocument gives lines to the fields for which the server has refused a document. Any other error comes back as it is.
func locateInDocument(err error, written requestfile.Document) error {
	if errs := fieldErrorsIn(err); errs != nil {
		return written.Locate(errs)
	}
	return err
}

// fieldErrorsIn gives those for which the server has refused a call.
func fieldErrorsIn(err error) (errs input.Errors) {
	refused, _ := errors.AsType[apiError](err)
	for _, bad := range refused.Errors {
		errs = append(errs, input.FieldError{Pointer: bad.Pointer, Detail: bad.Detail})
	}
	return errs
}

var pointerInBatch = regexp.MustCompile(`/requests/(\d+)`)

// locateInBatch turns pointers into a batch's body back into files and lines.
func locateInBatch(reported []api.FieldError, written []requestfile.Request) (problems requestfile.Problems) {
	requestAt := func(pointer string) (requestfile.Request, bool) {
		i, err := strconv.Atoi(pointerInBatch.ReplaceAllString(pointer, "$1"))
		if err != nil || i >= len(written) {
			return requestfile.Request{}, false
		}
		return written[i], true
	}
	for _, bad := range reported {
		detail := pointerInBatch.ReplaceAllStringFunc(bad.Detail, func(pointer string) string {
			if other, known := requestAt(pointer); known {
				return other.Position().String()
			}
			return pointer
		})
		prefix := pointerInBatch.FindString(bad.Pointer)
		if request, known := requestAt(prefix); known {
			problems = append(problems, request.ProblemAt(bad.Pointer[len(prefix):], detail))
		} else {
			problems = append(problems, requestfile.Problem{Field: bad.Pointer, Detail: detail})
		}
	}
	return problems
}
