package policydoc

import (
	"encoding/binary"
	"math/bits"
)

// set holds indexes, of statements or of resources, as bits. The zero value is empty.
type set []uint64

func (s *set) add(i int) {
	s.grow(i/64 + 1)
	(*s)[i/64] |= 1 << (i % 64)
}

func (s *set) addAll(other set) {
	s.grow(len(other))
	for i, word := range other {
		(*s)[i] |= word
	}
}

func (s *set) grow(words int) {
	if words > len(*s) {
		*s = append(*s, make(set, words-len(*s))...)
	}
}

func (s set) or(other set) set {
	union := append(make(set, 0, max(len(s), len(other))), s...)
	union.addAll(other)
	return union
}

func (s set) and(other set) set {
	both := make(set, min(len(s), len(other)))
	for i := range both {
		both[i] = s[i] & other[i]
	}
	return both
}

func (s set) without(other set) set {
	rest := s.or(nil)
	for i := range min(len(s), len(other)) {
		rest[i] &^= other[i]
	}
	return rest
}

func (s set) intersects(other set) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s set) isEmpty() bool { return !s.intersects(s) }

// members yields the indexes in order.
func (s set) members(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// key is the same for equal sets.
func (s set) key() string {
	var key []byte
	for i, word := range s {
		if word != 0 {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(i)), word)
		}
	}
	return string(key)
}

// class is some values that have the same set, so that what is worked out for one holds for all.
type class struct {
	set    set
	values Values
}

func classify(values Values, setOf func(value string) set) (classes []class) {
	indexes := map[string]int{}
	for _, value := range values {
		s := setOf(value)
		key := s.key()
		if _, seen := indexes[key]; !seen {
			indexes[key], classes = len(classes), append(classes, class{set: s})
		}
		classes[indexes[key]].values = append(classes[indexes[key]].values, value)
	}
	return classes
}

// idSets has a set under each key.
type idSets map[string]set

func (m idSets) add(i int, keys ...string) {
	for _, key := range keys {
		s := m[key]
		s.add(i)
		m[key] = s
	}
}
