package karpenter

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// The limit in the SQS Developer Guide.
const maxQueuePolicyBytes = 8192

// queueStatement is QueueStatement of api/openapi.yaml.
type queueStatement struct {
	kit.Statement
	Principals    []principals    `json:"principals"`
	NotPrincipals []principals    `json:"not_principals"`
	Condition     []kit.Condition `json:"condition"`
}

type principals struct {
	Type        string   `json:"type"`
	Identifiers []string `json:"identifiers"`
}

func usualQueuePolicy(queueARN string) policydoc.Document {
	return policydoc.New(
		policydoc.Statement{
			Sid: "AcceptEvents", Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {eventBridge, "sqs.amazonaws.com"}},
			Action: policydoc.Values{"sqs:SendMessage"}, Resource: policydoc.Values{queueARN},
		},
		policydoc.Statement{
			Sid: "RequireTLS", Effect: policydoc.Deny, Principal: policydoc.Principals{"AWS": {"*"}},
			Action: policydoc.Values{"sqs:*"}, Resource: policydoc.Values{queueARN},
			Condition: policydoc.Conditions{"Bool": {"aws:SecureTransport": {"false"}}},
		})
}

// complete fills in what the statement under a key leaves to the queue.
func (q queueStatement) complete(key, queueARN string) kit.Statement {
	statement := q.Statement
	statement.Sid, statement.Conditions = cmp.Or(q.Sid, key), q.Condition
	if len(q.Resources)+len(q.NotResources) == 0 {
		statement.Resources = []string{queueARN}
	}
	return statement
}

func (s spec) queueStatements(queueARN string) (statements []policydoc.Statement) {
	for _, key := range slices.Sorted(maps.Keys(s.QueueStatements)) {
		given := s.QueueStatements[key]
		statement := given.complete(key, queueARN).Policy()
		statement.Principal, statement.NotPrincipal = principalsOf(given.Principals), principalsOf(given.NotPrincipals)
		statements = append(statements, statement)
	}
	return statements
}

func principalsOf(given []principals) policydoc.Principals {
	if len(given) == 0 {
		return nil
	}
	byType := policydoc.Principals{}
	for _, some := range given {
		if some.Type == "*" {
			some.Type = "AWS"
		}
		byType[some.Type] = append(byType[some.Type], some.Identifiers...)
	}
	return byType
}

func (s spec) checkQueueStatements() input.Errors {
	var faults input.Errors
	sids := map[string]bool{}
	for _, usual := range usualQueuePolicy("").Statement {
		sids[usual.Sid] = true
	}
	for _, key := range slices.Sorted(maps.Keys(s.QueueStatements)) {
		given, at := s.QueueStatements[key], input.Pointer("queue_policy_statements", key)
		faults.Merge(at, given.complete(key, "*").Validate("condition", sids))
		if (len(given.Principals) == 0) == (len(given.NotPrincipals) == 0) {
			faults.Add(at+"/principals", "give either principals or not_principals")
		}
	}
	// The queue's ARN is not known yet, and is longer.
	if size := len(policydoc.New(append(usualQueuePolicy("*").Statement, s.queueStatements("*")...)...).JSON()); size > maxQueuePolicyBytes {
		faults.Add("/queue_policy_statements", "the queue's policy needs %d bytes or more, and SQS allows %d", size, maxQueuePolicyBytes)
	}
	return faults
}
