package rules

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// fullRole is how many characters IAM lets all of a role's policies have.
const fullRole = 25*6144 + 10240

func numbered(format string, from, count int) (values policydoc.Values) {
	for i := range count {
		values = append(values, fmt.Sprintf(format, from*count+i))
	}
	return values
}

// costlyStatements give the statement at an index of a policy that invites one kind of product.
var costlyStatements = map[string]func(i int) policydoc.Statement{
	"wide": func(i int) policydoc.Statement {
		return policydoc.Statement{Effect: policydoc.Allow, Action: numbered("s3:G%d", i, 270), Resource: numbered("arn:aws:s3:::%d/*", i, 130)}
	},
	"many": func(i int) policydoc.Statement {
		return policydoc.Statement{Effect: policydoc.Allow, Action: numbered("s3:G%d*", i, 1), Resource: numbered("arn:*:sqs:*:*:%d-*", i, 1)}
	},
	"denied": func(i int) policydoc.Statement {
		return policydoc.Statement{
			Effect: []string{policydoc.Allow, policydoc.Deny}[i%2], Action: policydoc.Values{"*"}, Resource: numbered(here+"role/%d", i/2, 100),
		}
	},
	"passing": func(i int) policydoc.Statement {
		return policydoc.Statement{
			Effect: policydoc.Allow, Action: policydoc.Values{passRole}, Resource: policydoc.Values{"*"},
			Condition: policydoc.Conditions{"StringEquals": {"iam:PassedToService": numbered("ec2-%d", i, 1), "aws:RequestedRegion": {"us-west-2"}}},
		}
	},
}

// judging works out and judges a role's change from one policy of a size to another, which has half of its statements.
func judging(statementAt func(int) policydoc.Statement, size int) func() {
	count := size / (len(statementAt(20).JSON()) + 1)
	var all []policydoc.Statement
	for i := range count + count/2 {
		all = append(all, statementAt(i))
	}
	before, after := []policydoc.Document{policydoc.New(all[:count]...)}, []policydoc.Document{policydoc.New(all[count/2:]...)}
	ownRoles := numbered("arn:aws:iam::%012d:role/fitout", 0, 20)
	return func() {
		access := plan.RoleAccess{
			Role: someARN, Gained: policydoc.GrantsOnlyIn(after, before),
			Lost: policydoc.GrantsOnlyIn(before, after), Kept: policydoc.GrantsInBoth(before, after),
		}
		access.OnlyNarrows()
		Default().Judge(Facts{Plan: plan.Plan{Access: []plan.RoleAccess{access}}, OwnRoles: ownRoles})
	}
}

func TestJudgingAFullRoleTakesLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second")
	}
	for name, statementAt := range costlyStatements {
		judge := judging(statementAt, fullRole)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		judge()
		runtime.ReadMemStats(&after)
		if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 128 {
			t.Errorf("%s: it allocates %d MiB", name, megabytes)
		}
	}
}

func BenchmarkJudgeAFullRole(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(costlyStatements)) {
		for _, size := range []int{fullRole / 10, fullRole} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				b.ReportAllocs()
				judge := judging(costlyStatements[name], size)
				for b.Loop() {
					judge()
				}
			})
		}
	}
}
