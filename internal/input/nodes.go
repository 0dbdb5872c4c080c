package input

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"
)

// nodeReader turns parsed nodes into Documents. It expands aliases and merges itself, as the library's decoder drops lines and spellings.
type nodeReader struct {
	// expanding holds the anchors whose aliases are being read.
	expanding map[*yaml.Node]bool
	// expandedBytes is about how much JSON aliases have added to the file.
	expandedBytes int
}

func newNodeReader() *nodeReader { return &nodeReader{expanding: map[*yaml.Node]bool{}} }

// fieldPath leads from the top of a document to the value that is being read.
type fieldPath []string

func (p fieldPath) to(key string) fieldPath { return append(p, key) }

func (p fieldPath) errorAt(line int, problem string) error {
	return LineError{line, shorten(cmp.Or(Pointer(p...), "it")) + " " + problem}
}

const givenTwice = "is given twice"

var tooDeep = fmt.Sprintf("is nested over %d levels", MaxDepth)

func (r *nodeReader) value(node *yaml.Node, at fieldPath) (Document, error) {
	if err := r.limitExpansion(node, at); err != nil {
		return Document{}, err
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return r.alias(node, at)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		return Document{}, at.errorAt(node.Line, "starts with !, which YAML takes for a tag; put it in quotes")
	case node.Kind == yaml.ScalarNode:
		value, err := readScalar(node, at)
		return Document{Value: value, Line: node.Line}, err
	case len(at) >= MaxDepth:
		return Document{}, at.errorAt(node.Line, tooDeep)
	case node.Kind == yaml.MappingNode:
		return r.object(node, at)
	}
	return r.list(node, at)
}

func (r *nodeReader) limitExpansion(node *yaml.Node, at fieldPath) error {
	if len(r.expanding) > 0 {
		r.expandedBytes += len(node.Value) + len(`"",`)
	}
	if r.expandedBytes > MaxBytes {
		return at.errorAt(node.Line, "is repeated too often: aliases may add 1 MiB to a file")
	}
	return nil
}

func (r *nodeReader) alias(node *yaml.Node, at fieldPath) (Document, error) {
	if r.expanding[node.Alias] {
		return Document{}, at.errorAt(node.Line, "is an alias of something that holds it")
	}
	r.expanding[node.Alias] = true
	defer delete(r.expanding, node.Alias)
	d, err := r.value(node.Alias, at)
	d.Line = node.Line
	return d, err
}

func (r *nodeReader) list(node *yaml.Node, at fieldPath) (Document, error) {
	items, parts := make([]any, len(node.Content)), map[string]Document{}
	for i, child := range node.Content {
		index := strconv.Itoa(i)
		item, err := r.value(child, at.to(index))
		if err != nil {
			return Document{}, err
		}
		items[i], parts[index] = item.Value, item
	}
	return Document{Value: items, Line: node.Line, parts: parts}, nil
}

func (r *nodeReader) object(node *yaml.Node, at fieldPath) (Document, error) {
	members := map[string]Document{}
	var merged *yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		keyNode, valueNode := pair[0], pair[1]
		key, err := r.key(keyNode, at)
		if err != nil {
			return Document{}, err
		}
		if keyNode.Tag == "!!merge" {
			if merged != nil {
				return Document{}, at.to(key).errorAt(keyNode.Line, givenTwice+"; write <<: [*first, *second]")
			}
			merged = valueNode
			continue
		}
		if lo.HasKey(members, key) {
			return Document{}, at.to(key).errorAt(keyNode.Line, givenTwice)
		}
		member, err := r.value(valueNode, at.to(key))
		if err != nil {
			return Document{}, err
		}
		member.Line = keyNode.Line
		members[key] = member
	}
	if merged != nil {
		if err := r.merge(members, merged, at); err != nil {
			return Document{}, err
		}
	}
	values := lo.MapValues(members, func(member Document, _ string) any { return member.Value })
	return Document{Value: values, Line: node.Line, parts: members}, nil
}

// key is the text as it was typed, since JSON has no keys of other types.
func (r *nodeReader) key(node *yaml.Node, at fieldPath) (string, error) {
	line := node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
		r.expandedBytes += len(node.Value)
	}
	if node.Kind != yaml.ScalarNode {
		return "", at.errorAt(line, "has a key that is not text; is a template's {{ }} left in it?")
	} else if !IsText(node.Value) {
		return "", at.errorAt(line, "holds a NUL character")
	}
	return node.Value, r.limitExpansion(node, at)
}

// merge adds the members that an object lacks. Of several sources, the first wins.
func (r *nodeReader) merge(members map[string]Document, merged *yaml.Node, at fieldPath) error {
	sources := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		sources = merged.Content
	}
	for _, node := range sources {
		source, err := r.value(node, at)
		if err != nil {
			return err
		}
		if _, isObject := source.Value.(map[string]any); !isObject {
			return at.to("<<").errorAt(node.Line, "must be a mapping, or a list of mappings")
		}
		r.expandedBytes += len(source.parts) // Each merge copies, so a deep nest of them counts too.
		for key, member := range source.parts {
			if !lo.HasKey(members, key) {
				members[key] = member
			}
		}
	}
	return nil
}

var paddedAccountID = regexp.MustCompile(`^0[0-9]{11}$`)

func readScalar(node *yaml.Node, at fieldPath) (any, error) {
	if node.Tag == "!!timestamp" || paddedAccountID.MatchString(node.Value) {
		return node.Value, nil
	}
	if node.Tag == "!!int" || node.Tag == "!!float" {
		var number float64
		untagged := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value} // The library takes no large integer for a !!float.
		if untagged.Decode(&number) != nil || math.IsInf(number, 0) || math.IsNaN(number) {
			return nil, at.errorAt(node.Line, "is a number that JSON cannot hold; put it in quotes if it is text")
		}
		return withSpelling(node.Value, number), nil
	}
	var value any
	if node.Decode(&value) != nil {
		return nil, at.errorAt(node.Line, "is not of the type that its tag names")
	}
	switch value := value.(type) {
	case bool:
		return withSpelling(node.Value, value), nil
	case string:
		if !IsText(value) { // PostgreSQL could not store it.
			return nil, at.errorAt(node.Line, "holds a NUL character, or is not text")
		}
		// Helm and kubectl read these words as booleans, and a chart would take the text "no" for true.
		if truth, isWord := booleanWords[strings.ToLower(value)]; isWord && node.Style == 0 {
			return literal{text: value, value: truth}, nil
		}
	}
	return value, nil
}
