package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"
)

// isJSON is true of one JSON value, and of an object or a list that another follows, which YAML could not read.
func isJSON(text []byte) bool {
	opens := func(text []byte) bool { return len(text) > 0 && (text[0] == '{' || text[0] == '[') }
	p := newJSONParser(text)
	first := p.rest()
	return p.decoder.Decode(new(json.RawMessage)) == nil && (len(p.rest()) == 0 || opens(first) && opens(p.rest()))
}

func parseJSON(text []byte) (roots []*yaml.Node, _ error) {
	for p := newJSONParser(text); len(p.rest()) > 0; {
		root, err := p.node(0)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

func parseOneJSON(text []byte) (*yaml.Node, error) {
	p := newJSONParser(text)
	root, err := p.node(0)
	if err == nil && len(p.rest()) > 0 {
		return nil, LineError{p.line, "more follows the first value"}
	}
	return root, err
}

// jsonParser turns JSON into YAML's nodes, so that nodeReader holds both formats to the same rules.
type jsonParser struct {
	text    []byte
	decoder *json.Decoder
	// line is that of the last token, which ends at the offset.
	line   int
	offset int64
}

func newJSONParser(text []byte) *jsonParser {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return &jsonParser{text: text, decoder: decoder, line: 1}
}

func (p *jsonParser) rest() []byte {
	return bytes.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n")
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	end := max(p.offset, p.decoder.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, LineError{p.line, "it ends too early"}
	} else if err != nil {
		return nil, LineError{p.line, err.Error()}
	}
	return token, nil
}

func (p *jsonParser) node(depth int) (*yaml.Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token), Line: p.line}
	switch token.(type) {
	case nil:
		node.Tag, node.Value = "!!null", ""
	case bool:
		node.Tag = "!!bool"
	case json.Number:
		node.Tag = "!!float"
	case string:
		node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
	case json.Delim:
		node.Kind = lo.Ternary(token == json.Delim('{'), yaml.MappingNode, yaml.SequenceNode)
		err = p.children(node, depth)
	}
	return node, err
}

// children reads an object's keys and values, or a list's items, and the bracket after them.
func (p *jsonParser) children(parent *yaml.Node, depth int) error {
	if depth >= MaxDepth {
		return LineError{p.line, "it " + tooDeep}
	}
	for p.decoder.More() {
		child, err := p.node(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.token()
	return err
}
