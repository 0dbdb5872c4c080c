package karpenter

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// maxQueuePolicyBytes is the limit in the SQS Developer Guide.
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

func defaultQueuePolicy(queueARN string) policydoc.Document {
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

// withDefaults fills in what a statement leaves out: its key as the Sid, and the queue as the resource.
func (q queueStatement) withDefaults(key, queueARN string) kit.Statement {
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
		statement := given.withDefaults(key, queueARN).Policy()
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

func (s spec) validateQueueStatements() input.Errors {
	var errs input.Errors
	sids := map[string]bool{}
	for _, builtIn := range defaultQueuePolicy("").Statement {
		sids[builtIn.Sid] = true
	}
	for _, key := range slices.Sorted(maps.Keys(s.QueueStatements)) {
		given, at := s.QueueStatements[key], input.Pointer("queue_policy_statements", key)
		errs.Merge(at, given.withDefaults(key, "*").Validate("condition", sids))
		if (len(given.Principals) == 0) == (len(given.NotPrincipals) == 0) {
			errs.Add(at+"/principals", "give either principals or not_principals")
		}
	}
	// The queue's ARN is not known yet, and is longer.
	policy := policydoc.New(append(defaultQueuePolicy("*").Statement, s.queueStatements("*")...)...)
	if size := len(policy.JSON()); size > maxQueuePolicyBytes {
		errs.Add("/queue_policy_statements", "the queue's policy needs %d bytes or more, and SQS allows %d", size, maxQueuePolicyBytes)
	}
	return errs
}
