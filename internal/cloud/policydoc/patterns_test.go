package policydoc

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func byRegexp(pattern, star, text string) bool {
	return regexp.MustCompile("^" + strings.NewReplacer("*", star, "?", ".").Replace(pattern) + "$").MatchString(text)
}

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 6; i++ {
		texts = append(texts, texts[i]+"a", texts[i]+"b", texts[i]+":")
	}
	rapid.Check(t, func(r *rapid.T) {
		pattern, shape := rapid.StringMatching(`[ab:*?]{0,3}`).Draw(r, "pattern"), rapid.StringMatching(`[ab:*]{0,3}`).Draw(r, "shape")
		var overlap bool
		for _, text := range texts {
			matches := Matches(pattern, text)
			if len(text) < 4 && matches != byRegexp(pattern, ".*", text) {
				r.Fatalf("Matches(%q) is %v", text, matches)
			}
			if Matches(pattern, shape) && Matches(shape, text) && !matches {
				r.Fatalf("the pattern does not match %q", text)
			}
			overlap = overlap || matches && Matches(shape, text) && strings.Count(text, ":") == strings.Count(shape, ":")
		}
		if MayMatch(pattern, shape) != overlap {
			r.Fatalf("MayMatch is %v", !overlap)
		}
	})
}

func TestGrantsReadBackAsTheyWereMeant(t *testing.T) {
	document := parse(t, `{"Statement":[{"Effect":"Allow","NotAction":["iam:*","s3:*"],"NotResource":"a, b","Condition":{"Bool":{"k":"x or y"}}},
		{"Effect":"Deny","Action":"s3:*","Resource":["a","b"]}]}`)
	if diff := cmp.Diff(document.Canonical(), Document{Statement: DocumentOf(GrantsOnlyIn([]Document{document}, nil)).Statement}.Canonical()); diff != "" {
		t.Error(diff)
	}
}
