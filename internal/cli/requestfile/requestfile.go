// Package requestfile reads and validates the files that the command line is given, and says on which line each problem is.
// It needs no server and no database.
package requestfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/validate"
)

// Enablement is what a request is for, with its cluster as the request spells it. Scripts rely on its JSON.
type Enablement struct {
	Cluster string `json:"cluster"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
}

func (e Enablement) String() string { return fmt.Sprintf("%s/%s on %s", e.Kind, e.Name, e.Cluster) }

// Request is a document that is a valid request.
type Request struct {
	Document
	Enablement Enablement
	// Body is the request as it is sent: normalised, and in JSON.
	Body json.RawMessage
}

// Read reads the requests of files and folders. Its error is the Problems of all of them.
func Read(paths []string, stdin io.Reader) (requests []Request, _ error) {
	files, problems := listFiles(paths)
	seen := map[Enablement]Position{}
	for _, file := range files {
		documents, unreadable := ReadDocuments(file, stdin)
		problems = append(problems, unreadable...)
		for _, document := range documents {
			if invalid := document.Locate(validate.Request(document.Value)); invalid != nil {
				problems = append(problems, invalid...)
				continue
			}
			request, err := newRequest(document)
			if err != nil {
				return nil, fmt.Errorf("encoding the request at %s: %w", document.Position(), err)
			}
			if first, repeated := seen[request.Enablement]; repeated {
				detail := fmt.Sprintf("is for the same enablement as %s, which is %s", first, request.Enablement)
				problems = append(problems, Problem{Position: document.Position(), Detail: detail})
				continue
			}
			seen[request.Enablement] = document.Position()
			requests = append(requests, request)
		}
	}
	switch {
	case len(problems) > 0:
		return nil, problems
	case len(requests) == 0:
		// A wrong path or a generator that failed must not pass for "nothing to change".
		return nil, Problems{{Detail: "there is no request in " + strings.Join(paths, ", ")}}
	case len(requests) > validate.MaxBatch:
		return nil, Problems{{Detail: fmt.Sprintf("there are %d requests, and one command takes up to %d", len(requests), validate.MaxBatch)}}
	}
	return requests, nil
}

func newRequest(document Document) (Request, error) {
	body, err := json.Marshal(document.Value)
	if err != nil {
		return Request{}, err
	}
	var fields struct {
		Cluster, Kind, Name string
		Spec                json.RawMessage
	}
	if err := json.Unmarshal(body, &fields); err != nil {
		return Request{}, err
	}
	name := cmp.Or(fields.Name, all.DefaultName(fields.Kind, fields.Spec))
	return Request{document, Enablement{fields.Cluster, fields.Kind, name}, body}, nil
}
