package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	localLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// GitHub leaves these out of an anchor: a link's target, and all punctuation but - and _.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(pages(t), "../CHANGELOG.md") {
		for _, link := range brokenLinks(t, page) {
			t.Errorf("%s: %s leads nowhere", page, link)
		}
	}
}

func TestBrokenLinksAreCaught(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	text := "# Pods' `own_keys`\n## Steps\n## Steps\n```sh\n# comment\n```\n" +
		"[a](#pods-own_keys) [b](page.md#steps-1) [c](https://example.com/#x) [d](.) [e](#comment) [f](page.md#step) [g](gone.md#steps)\n"
	if err := os.WriteFile(page, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := brokenLinks(t, page), []string{"#comment", "page.md#step", "gone.md#steps"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryPageIsInTheContents(t *testing.T) {
	contents := read(t, "README.md")
	for _, page := range pages(t) {
		if filepath.Base(page) != "README.md" && !strings.Contains(contents, "]("+filepath.ToSlash(page)+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}

func brokenLinks(t *testing.T, page string) (broken []string) {
	for _, link := range localLink.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), ""), -1) {
		target, anchor := page, link[2]
		if link[1] != "" {
			target = filepath.Join(filepath.Dir(page), link[1])
		}
		if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
			broken = append(broken, strings.TrimSuffix(link[1]+"#"+anchor, "#"))
		}
	}
	return broken
}

// anchors names a page's headings as GitHub does, with a number after each repeat.
func anchors(text string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		name := strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(match[1], "")), " ", "-")
		if repeats := seen[name]; repeats > 0 {
			names = append(names, fmt.Sprintf("%s-%d", name, repeats))
		} else {
			names = append(names, name)
		}
		seen[name]++
	}
	return names
}
