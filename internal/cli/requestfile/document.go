package requestfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/input"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Document is one body of the API, as a file has it.
type Document struct {
	input.Document
	file string
}

// Position is where the document starts.
func (d Document) Position() Position { return Position{d.file, d.Line} }

// ProblemAt puts a problem on the line of the field that a JSON Pointer names.
func (d Document) ProblemAt(pointer, detail string) Problem {
	return Problem{Position{d.file, d.LineOf(pointer)}, pointer, detail}
}

// Locate gives each error of the document its line, and sorts them by it.
func (d Document) Locate(errs input.Errors) (problems Problems) {
	for _, bad := range errs {
		problems = append(problems, d.ProblemAt(bad.Pointer, bad.Detail))
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Field, b.Field)) })
	return problems
}

// ReadDocuments parses one file, and validates nothing.
func ReadDocuments(path string, stdin io.Reader) (documents []Document, _ Problems) {
	name := path
	if path == Stdin {
		name = "<stdin>"
	}
	parsed, err := parseFile(path, stdin)
	if err != nil {
		return nil, Problems{unreadable(name, err)}
	}
	for _, document := range parsed {
		documents = append(documents, Document{document, name})
	}
	return documents, nil
}

// ReadOne reads a file that must hold one document, and validates that.
func ReadOne(path string, stdin io.Reader, validate func(any) input.Errors) (Document, error) {
	documents, problems := ReadDocuments(path, stdin)
	if problems != nil {
		return Document{}, problems
	}
	if len(documents) != 1 {
		return Document{}, fmt.Errorf("%s holds %s, and this command takes one", path, english.Count(len(documents), "document"))
	}
	document := documents[0]
	if problems := document.Locate(validate(document.Value)); problems != nil {
		return Document{}, problems
	}
	return document, nil
}

// parseFile reads just enough of a file that is too long for the parser to refuse it.
func parseFile(path string, stdin io.Reader) ([]input.Document, error) {
	source := stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, input.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return input.ReadDocuments(data)
}

func unreadable(file string, err error) Problem {
	if syntax, hasLine := errors.AsType[input.LineError](err); hasLine {
		return Problem{Position: Position{file, syntax.Line}, Detail: syntax.Detail}
	}
	if failure, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		err = failure.Err // The position names the file.
	}
	return Problem{Position: Position{File: file}, Detail: err.Error()}
}
