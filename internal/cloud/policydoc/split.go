package policydoc

import (
	"fmt"
	"unicode/utf8"
)

// IAM's limits on a document's Size. That on trust is a default, and that on inline policies is for all of a role's together.
const (
	MaxManagedSize = 6144
	MaxInlineSize  = 10_240
	MaxTrustSize   = 2048
)

// The most to which AWS is said to raise a role's quotas.
const (
	MaxRaisedTrustSize   = 8192
	MaxRaisedAttachments = 25
)

// IndivisibleError is for a statement that no managed policy holds, even with one action and one resource.
type IndivisibleError struct {
	// Index is the statement's among those given.
	Index, Size int
}

func (e IndivisibleError) Error() string {
	return fmt.Sprintf("a statement needs %d characters and cannot be divided, and a policy holds %d", e.Size, MaxManagedSize)
}

var errTooManyPolicies = fmt.Errorf("the statements need more than %d managed policies of %d characters, which is the most that IAM lets a role have",
	MaxRaisedAttachments, MaxManagedSize)

// Split packs statements, in their order, into as few managed policies as will hold them.
// A statement that is too large alone is divided by its actions or resources, which grants the same.
// It gives up once no role could have them all, since each part repeats the conditions, and one statement can fill thousands.
func Split(statements []Statement) ([]Document, error) {
	var p packer
	for i, statement := range statements {
		if err := p.divide(i, statement); err != nil {
			return nil, err
		}
	}
	return p.documents, nil
}

type packer struct {
	documents []Document
	// room is what the last document has left.
	room int
}

func (p *packer) divide(index int, statement Statement) error {
	size := New(statement).Size()
	if size <= MaxManagedSize {
		return p.pack(statement, size)
	}
	first, second := statement, statement
	second.Sid = "" // A Sid must be unique in its document.
	actions, resources := statement.Action, statement.Resource
	switch {
	case len(resources) > 1 && (len(actions) < 2 || len(compact(resources)) > len(compact(actions))):
		first.Resource, second.Resource = resources[:len(resources)/2], resources[len(resources)/2:]
	case len(actions) > 1:
		first.Action, second.Action = actions[:len(actions)/2], actions[len(actions)/2:]
	default:
		return IndivisibleError{index, size}
	}
	if err := p.divide(index, first); err != nil {
		return err
	}
	return p.divide(index, second)
}

func (p *packer) pack(statement Statement, sizeAlone int) error {
	switch needed := len(",") + utf8.RuneCountInString(statement.JSON()); {
	case needed <= p.room:
		last := &p.documents[len(p.documents)-1]
		last.Statement, p.room = append(last.Statement, statement), p.room-needed
	case len(p.documents) < MaxRaisedAttachments:
		p.documents, p.room = append(p.documents, New(statement)), MaxManagedSize-sizeAlone
	default:
		return errTooManyPolicies
	}
	return nil
}
