// Package input reads what users send, normalises it, and validates it against the schemas of the OpenAPI document.
// docs/reference/input.md has the rules.
package input

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// The limits on a document.
const (
	MaxBytes = 1 << 20
	MaxDepth = 64
)

// Document is one value of a file, with the line of each of its parts.
type Document struct {
	// Value is plain JSON data once a schema has validated it. Until then a scalar such as 1.10 keeps its spelling.
	Value any
	// Line is where it starts, from 1.
	Line int

	parts map[string]Document
}

// LineOf finds a field by its JSON Pointer. A missing one has the line of the object that lacks it.
func (d Document) LineOf(pointer string) int {
	for _, key := range PointerKeys(pointer) {
		part, found := d.parts[key]
		if !found {
			break
		}
		d = part
	}
	return d.Line
}

func (d Document) isEmpty() bool { return d.Value == nil }

// ReadDocuments reads a file of YAML documents or JSON values. Each item of a list at the top counts as a document,
// and empty ones are skipped. An error in its text is a LineError.
func ReadDocuments(data []byte) ([]Document, error) {
	roots, err := readFile(data)
	if err != nil {
		return nil, err
	}
	var documents []Document
	for _, root := range roots {
		items, isList := root.Value.([]any)
		if !isList {
			documents = append(documents, root)
		}
		for i := range items {
			documents = append(documents, root.parts[strconv.Itoa(i)])
		}
	}
	return slices.DeleteFunc(documents, Document.isEmpty), nil
}

// ReadDocument reads a file that may hold one document, in YAML or JSON. An empty file gives a nil Value.
func ReadDocument(data []byte) (Document, error) {
	documents, err := readFile(data)
	documents = slices.DeleteFunc(documents, Document.isEmpty)
	switch {
	case err != nil || len(documents) == 0:
		return Document{Line: 1}, err
	case len(documents) > 1:
		return Document{}, LineError{documents[1].Line, "a second document starts, and only one is allowed"}
	}
	return documents[0], nil
}

// ParseFile is the value that ReadDocument reads.
func ParseFile(data []byte) (any, error) {
	d, err := ReadDocument(data)
	return d.Value, err
}

// Parse reads the one JSON value of a body, as a Document's Value.
func Parse(data []byte) (any, error) {
	text, err := AsUTF8(data)
	if err != nil {
		return nil, err
	}
	root, err := parseOneJSON(text)
	if err != nil {
		return nil, err
	}
	d, err := newNodeReader().value(root, nil)
	return d.Value, err
}

func readFile(data []byte) ([]Document, error) {
	if len(data) > MaxBytes {
		return nil, errors.New("it is over 1 MiB")
	}
	text, err := AsUTF8(data)
	if err != nil {
		return nil, err
	}
	roots, err := parse(text)
	if err != nil {
		return nil, err
	}
	reader, documents := newNodeReader(), make([]Document, len(roots))
	for i, root := range roots {
		if documents[i], err = reader.value(root, nil); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func parse(text []byte) ([]*yaml.Node, error) {
	// Files that have been concatenated bring a byte-order mark each.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	// YAML reads most JSON, but not every escape of it, nor one value after another.
	if isJSON(text) {
		return parseJSON(text)
	}
	roots, err := parseYAML(text)
	if err != nil {
		return nil, syntaxError(err, text)
	}
	return roots, nil
}
