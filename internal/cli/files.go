package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/validate"
)

const standardInput = "-"

var fileExtensions = []string{"yaml", "yml", "json"}

// place is where something is written. Its line is 0 for a whole file.
type place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// fault is one thing that keeps requests from being sent.
type fault struct {
	place
	// Field is a JSON Pointer into the request.
	Field  string `json:"field,omitempty"`
	Detail string `json:"detail"`
}

func (f fault) String() string {
	return strings.Join(slices.DeleteFunc([]string{f.place.String(), f.Field, f.Detail}, func(part string) bool { return part == "" }), ": ")
}

type faults []fault

func (f faults) Error() string {
	lines := []string{"no request was made, because of " + english.Count(len(f), "fault") + ":"}
	for _, each := range f {
		lines = append(lines, each.String())
	}
	return strings.Join(lines, "\n")
}

// document is one request as it is written.
type document struct {
	input.Document
	file string
}

func (d document) place() place { return place{d.file, d.Line} }

func (d document) fault(pointer, detail string) fault {
	return fault{place{d.file, d.LineOf(pointer)}, pointer, detail}
}

// check leaves the value in its canonical form, and lists the faults in the order of their lines.
func (d document) check() faults { return d.placed(validate.Request(d.Value)) }

func (d document) placed(errs input.Errors) (found faults) {
	for _, bad := range errs {
		found = append(found, d.fault(bad.Pointer, bad.Detail))
	}
	slices.SortFunc(found, func(a, b fault) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Field, b.Field)) })
	return found
}

// enablement is what a request is for, with its cluster as the request spells it.
type enablement struct {
	Cluster string `json:"cluster"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
}

func (e enablement) String() string { return fmt.Sprintf("%s/%s on %s", e.Kind, e.Name, e.Cluster) }

// wish is a document that has passed its check.
type wish struct {
	document
	enablement enablement
	body       json.RawMessage
}

func (d document) wish() (wish, error) {
	var asked struct {
		Cluster, Kind, Name string
		Spec                json.RawMessage
	}
	body, err := json.Marshal(d.Value)
	if err == nil {
		err = json.Unmarshal(body, &asked)
	}
	return wish{d, enablement{asked.Cluster, asked.Kind, cmp.Or(asked.Name, all.DefaultName(asked.Kind, asked.Spec))}, body}, err
}

// readWishes reads the requests of files and folders. Its error lists every fault of all of them.
func (a *app) readWishes(paths []string) (wishes []wish, _ error) {
	files, found := listFiles(paths)
	first := map[enablement]place{}
	for _, file := range files {
		documents, unreadable := a.readDocuments(file)
		found = append(found, unreadable...)
		for _, each := range documents {
			if bad := each.check(); len(bad) > 0 {
				found = append(found, bad...)
				continue
			}
			wish, err := each.wish()
			if err != nil {
				return nil, fmt.Errorf("encoding the request at %s: %w", each.place(), err)
			}
			if twin, taken := first[wish.enablement]; taken {
				found = append(found, fault{place: each.place(), Detail: fmt.Sprintf("is for the same enablement as %s, which is %s", twin, wish.enablement)})
				continue
			}
			first[wish.enablement], wishes = each.place(), append(wishes, wish)
		}
	}
	switch {
	case len(found) > 0:
		return nil, found
	case len(wishes) == 0:
		// A wrong path or a generator that failed must not pass for "nothing to change".
		return nil, faults{{Detail: "there is no request in " + strings.Join(paths, ", ")}}
	case len(wishes) > validate.MaxBatch:
		return nil, faults{{Detail: fmt.Sprintf("there are %d requests, and one command takes up to %d", len(wishes), validate.MaxBatch)}}
	}
	return wishes, nil
}

// listFiles names each file once, however many of the paths lead to it.
func listFiles(paths []string) (files []string, found faults) {
	seen := map[string]bool{}
	add := func(file string) {
		if whole, _ := filepath.Abs(file); !seen[whole] {
			seen[whole], files = true, append(files, file)
		}
	}
	for _, path := range paths {
		if path == "" {
			found = append(found, fault{Detail: "a path is empty"})
		} else if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
			add(path)
		} else if err := walkFolder(path, add); err != nil {
			found = append(found, fault{place: place{File: path}, Detail: err.Error()})
		}
	}
	return files, found
}

// walkFolder passes over what is hidden, such as .github and an editor's lock files.
func walkFolder(folder string, visit func(file string)) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains(fileExtensions, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))):
			visit(filepath.Join(folder, path))
		}
		return nil
	})
}

var leadingLine = regexp.MustCompile(`(?s)^line (\d+): (.*)`)

func (a *app) readDocuments(file string) (documents []document, _ faults) {
	data, err := a.readFile(file)
	if file == standardInput {
		file = "<stdin>"
	}
	if failure, ofPath := errors.AsType[*fs.PathError](err); ofPath {
		err = failure.Err // The fault names the file.
	}
	var parsed []input.Document
	if err == nil {
		parsed, err = input.ReadDocuments(data)
	}
	if err != nil {
		unreadable := fault{place: place{File: file}, Detail: err.Error()}
		if match := leadingLine.FindStringSubmatch(unreadable.Detail); match != nil {
			unreadable.Line, _ = strconv.Atoi(match[1])
			unreadable.Detail = match[2]
		}
		return nil, faults{unreadable}
	}
	for _, each := range parsed {
		documents = append(documents, document{each, file})
	}
	return documents, nil
}

// readOne reads a file that must hold one document, and checks it.
func (a *app) readOne(file string, check func(any) input.Errors) (document, error) {
	documents, found := a.readDocuments(file)
	if found == nil && len(documents) != 1 {
		return document{}, fmt.Errorf("%s holds %s, and this command takes one", file, english.Count(len(documents), "document"))
	} else if found == nil {
		found = documents[0].placed(check(documents[0].Value))
	}
	if found != nil {
		return document{}, found
	}
	return documents[0], nil
}

// blame gives the lines of the faults for which the server has refused the document. Any other error comes back.
func (d document) blame(err error) error {
	refused, _ := errors.AsType[refusal](err)
	var errs input.Errors
	for _, bad := range refused.Errors {
		errs = append(errs, input.FieldError{Pointer: bad.Pointer, Detail: bad.Detail})
	}
	if errs == nil {
		return err
	}
	return d.placed(errs)
}

// readFile reads just enough of a file that is too long for the parser to refuse it.
func (a *app) readFile(path string) ([]byte, error) {
	source := a.In
	if path != standardInput {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	return io.ReadAll(io.LimitReader(source, input.MaxBytes+1))
}
