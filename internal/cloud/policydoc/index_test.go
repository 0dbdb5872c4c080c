package policydoc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// dice draws policies from so few words that their statements often overlap.
type dice struct{ *rand.Rand }

var (
	someActions   = Values{"*", "s3:*", "s3:Get*", "s3:G?t", "s3:Get", "S3:GET", "s3:GetObject", "s3:Put", "s*:*t", "iam:PassRole", "iam:*"}
	someResources = Values{
		"*", "a", "arn:aws:s3:::a", "arn:aws:s3:::A", "arn:aws:s3:::a/*", "arn:aws:s3:::a/b", "arn:aws:s3:::?", "arn:aws:s3:::*", "arn:*:s3:::a*",
		"arn:aws:s3:::a/${aws:username}", "arn:aws:*", "arn:aws:*:*:*:*", "arn:aws:sqs:*:1:a", "arn:aws:sqs:r:1:a:b",
	}
	somePrincipals = Values{"*", "a", "b", "123456789012", "arn:aws:iam::123456789012:root"}
)

func (d dice) one(words Values) string { return words[d.IntN(len(words))] }

func (d dice) some(words Values) (values Values) {
	for range 1 + d.IntN(3) {
		values = append(values, d.one(words))
	}
	return values
}

func (d dice) either(words Values) (included, excluded Values) {
	if d.IntN(5) == 0 {
		return nil, d.some(words[1:6])
	}
	return d.some(words), nil
}

func (d dice) document() (document Document) {
	count := d.IntN(6)
	if d.IntN(40) == 0 {
		count = 70 // More than one word of a set holds.
	}
	for range count {
		s := Statement{Effect: d.one(Values{Allow, Allow, Deny}), Principal: Principals{"AWS": d.some(somePrincipals)}}
		s.Action, s.NotAction = d.either(someActions)
		s.Resource, s.NotResource = d.either(someResources)
		for range d.IntN(5) - 2 {
			s.Condition.Add(d.one(Values{"StringEquals", "StringNotEquals"}), d.one(Values{"k", "l"}), d.some(Values{"1", "2"})...)
		}
		document.Statement = append(document.Statement, s)
	}
	return document
}

// rounds is how often a seeded test repeats.
func rounds(full int) int {
	if testing.Short() {
		return full / 25
	}
	return full
}

func TestTheAnswersAreThoseOfTryingEveryPair(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 1))}
	for range rounds(1500) {
		this, other := d.document(), d.document()
		these, others, index := []Document{this}, []Document{other}, NewIndex(other)
		action, resource := d.one(someActions), d.one(someResources)
		for name, c := range map[string]struct{ got, want any }{
			"GrantsOnlyIn":   {GrantsOnlyIn(these, others), plainGrantsOf(these, others, false)},
			"GrantsInBoth":   {GrantsInBoth(these, others), plainGrantsOf(these, others, true)},
			"LostTo":         {this.LostTo(index), this.plainLostTo(other)},
			"AllowsAllOf":    {index.AllowsAllOf(this), len(this.plainBeyond(other)) == 0},
			"ActionsCutBy":   {this.ActionsCutBy(index), this.plainActionsCutBy(other)},
			"TrusteesBeyond": {this.TrusteesBeyond(other), this.plainTrusteesBeyond(other)},
			"LimitsLostTo":   {this.LimitsLostTo(other), this.plainLimitsLostTo(other)},
			"DenialsLostTo":  {this.DenialsLostTo(other), this.plainDenialsLostTo(other)},

			"MayAllow " + action + " " + resource: {index.MayAllow(action, resource), other.plainMayAllow(action, resource)},
		} {
			if got, want := compact(c.got), compact(c.want); got != want {
				t.Fatalf("%s of\n%s\nand\n%s\ngot  %s\nwant %s", name, this.JSON(), other.JSON(), got, want)
			}
		}
	}
}

func TestGapsAreJustThePairsThatAreNotCovered(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(2, 2))}
	for range rounds(500) {
		this, other := d.document(), d.document()
		index := NewIndex(other)
		var got, want Document
		for _, s := range this.withEffect(Allow) {
			got.Statement = slices.AppendSeq(got.Statement, index.Gaps(s))
			for _, action := range orEverything(s.Action) {
				for _, resource := range orEverything(s.Resource) {
					single := s
					single.Action, single.Resource = Values{action}, Values{resource}
					want.Statement = append(want.Statement, New(single).plainBeyond(other)...)
				}
			}
		}
		if got, want := compact(GrantsOnlyIn([]Document{got}, nil)), compact(GrantsOnlyIn([]Document{want}, nil)); got != want {
			t.Fatalf("of\n%s\nin\n%s\ngot  %s\nwant %s", this.JSON(), other.JSON(), got, want)
		}
	}
}

func TestAMatcherAgreesWithTryingEachPattern(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(3, 3))}
	text := func() string {
		text := d.one(Values{"", "a:b:*::", "a:b:c::"})
		for range d.IntN(6) {
			text += d.one(Values{"a", "a", "b", "A", ":", "*", "*", "?", "${v}"})
		}
		return text
	}
	for range rounds(200) {
		var patterns []string
		for range 30 {
			patterns = append(patterns, text())
		}
		for name, c := range map[string]struct {
			all  Matcher
			each func(pattern, text string) bool
		}{
			"may":    {MayMatcher(patterns), MayMatch},
			"surely": {sureMatcher(patterns), SurelyMatches},
			"action": {actionMatcher(patterns), func(pattern, action string) bool { return Statement{Action: Values{pattern}}.HasAction(action) }},
		} {
			for range 20 {
				asked := text()
				found := c.all(asked)
				for i, pattern := range patterns {
					if want := c.each(pattern, asked); slices.Contains(found, i) != want {
						t.Fatalf("%s: %q for %q should be %t", name, pattern, asked, want)
					}
				}
			}
		}
	}
}

// BenchmarkCompare holds statements of 200 actions and 100 resources against others, half of which are the same.
func BenchmarkCompare(b *testing.B) {
	for _, count := range []int{15, 150} {
		all := wideStatements(count + count/2)
		this, other := New(all[:count]...), New(all[count/2:]...)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				GrantsOnlyIn([]Document{this}, []Document{other})
				this.LostTo(NewIndex(other))
			}
		})
	}
}

func wideStatements(count int) []Statement {
	statements := make([]Statement, count)
	for i := range statements {
		s := &statements[i]
		s.Effect = Allow
		for j := range 100 {
			s.Action = append(s.Action, fmt.Sprintf("s3:Get%dx%d", i, j), fmt.Sprintf("s3:Put%dx%d", i, j))
			s.Resource = append(s.Resource, fmt.Sprintf("arn:aws:s3:::b%d-%d/*", i, j))
		}
	}
	return statements
}
