package policydoc

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Matcher tries a text on a list of patterns at once, and gives the indexes of those that pass, in order.
// It is not safe for concurrent use.
type Matcher func(text string) []int

// MayMatcher is MayMatch for many patterns.
func MayMatcher(patterns []string) Matcher {
	t := newTrie(patterns, func(pattern string) string { return strings.ToLower(withoutVariables(pattern)) })
	return func(shape string) []int { return t.walk(strings.ToLower(shape), true) }
}

// actionMatcher is Matches for many patterns, in any letter case.
func actionMatcher(patterns []string) Matcher {
	t := newTrie(patterns, strings.ToLower)
	return func(action string) []int { return t.walk(strings.ToLower(action), false) }
}

// sureMatcher is SurelyMatches for many patterns. The trie finds a few too many, since its wildcards span the parts of an ARN.
func sureMatcher(patterns []string) Matcher {
	t := newTrie(patterns, func(pattern string) string { return pattern })
	return func(other string) []int {
		found := t.walk(other, false)
		if wide := withoutVariables(other); wide != other {
			found = sets.List(sets.New(append(found, t.walk(wide, false)...)...))
		}
		return slices.DeleteFunc(found, func(i int) bool { return !SurelyMatches(patterns[i], other) })
	}
}

// trie has a node for each prefix of some patterns, so a walk meets only those that agree with the text so far.
type trie struct {
	// nodes start with the root. It is no node's child or sibling, so 0 stands for none.
	nodes []node
	// ends has the patterns that end at a node.
	ends map[int32][]int
	// active are the nodes whose prefix matches the text so far. They are marked with the step, which only grows.
	active, spare []int32
	step          int
}

type node struct {
	letter         byte
	child, sibling int32
	step           int
}

func newTrie(patterns []string, normalize func(string) string) *trie {
	t := &trie{nodes: make([]node, 1), ends: map[int32][]int{}}
	for i, pattern := range patterns {
		var at int32
		for _, letter := range []byte(normalize(pattern)) {
			next := t.childOf(at, letter)
			if next == 0 {
				next = int32(len(t.nodes))
				t.nodes = append(t.nodes, node{letter: letter, sibling: t.nodes[at].child})
				t.nodes[at].child = next
			}
			at = next
		}
		t.ends[at] = append(t.ends[at], i)
	}
	return t
}

func (t *trie) childOf(parent int32, letter byte) int32 {
	child := t.nodes[parent].child
	for child != 0 && t.nodes[child].letter != letter {
		child = t.nodes[child].sibling
	}
	return child
}

// walk follows Matches, or MayMatch for a shape.
func (t *trie) walk(text string, isShape bool) (found []int) {
	t.advance()
	t.enter(0)
	for i := 0; i < len(text) && len(t.active) > 0; i++ {
		if isShape && text[i] == '*' {
			t.readUpToColon()
		} else {
			t.read(text[i])
		}
	}
	for _, at := range t.active {
		found = append(found, t.ends[at]...)
	}
	slices.Sort(found)
	return found
}

func (t *trie) read(letter byte) {
	for _, at := range t.advance() {
		if t.nodes[at].letter == '*' {
			t.enter(at)
		}
		for child := t.nodes[at].child; child != 0; child = t.nodes[child].sibling {
			if wanted := t.nodes[child].letter; wanted == letter || wanted == '?' && letter != '*' {
				t.enter(child)
			}
		}
	}
}

// readUpToColon reads every text without a colon at once, the empty one included.
func (t *trie) readUpToColon() {
	for i := 0; i < len(t.active); i++ {
		for child := t.nodes[t.active[i]].child; child != 0; child = t.nodes[child].sibling {
			if t.nodes[child].letter != ':' {
				t.enter(child)
			}
		}
	}
}

// advance starts a step with no active node, and gives those of the last.
func (t *trie) advance() []int32 {
	t.step++
	t.active, t.spare = t.spare[:0], t.active
	return t.spare
}

// enter makes a node active, and any stars after it, since they match nothing too.
func (t *trie) enter(at int32) {
	for t.nodes[at].step != t.step {
		t.nodes[at].step = t.step
		t.active = append(t.active, at)
		at = t.childOf(at, '*')
		if at == 0 {
			return
		}
	}
}
