// Package docs holds the manual to the code.
package docs

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the tables of fields from openapi.yaml")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) []string {
	found, err := filepath.Glob("*/*.md")
	if err != nil || len(found) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return append(found, "README.md", "../README.md", "../CONTRIBUTING.md", "../SECURITY.md")
}

func TestEveryFindingIsListed(t *testing.T) {
	page, reported := read(t, "reference/findings.md"), regexp.MustCompile(`\b(Blocker|Warning|Info)\("(\w+)"`)
	var codes int
	if err := filepath.WalkDir("../internal", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			for _, match := range reported.FindAllStringSubmatch(read(t, path), -1) {
				if codes++; !regexp.MustCompile("`" + match[2] + "`[^|]*\\|[^|]*" + strings.ToLower(match[1])).MatchString(page) {
					t.Errorf("findings.md lacks the %s %s of %s", match[1], match[2], path)
				}
			}
		}
		return err
	}); err != nil || codes == 0 {
		t.Errorf("found %d codes: %v", codes, err)
	}
}

type schema struct {
	Ref               string `yaml:"$ref"`
	Type, Description string
	Default           any
	Enum              []string
	Properties        yaml.Node // It keeps their order.
}

func TestTablesOfFieldsAreCurrent(t *testing.T) {
	var document struct {
		Components struct{ Schemas map[string]schema }
	}
	if err := yaml.Unmarshal([]byte(read(t, "../api/openapi.yaml")), &document); err != nil {
		t.Fatal(err)
	}
	marked := regexp.MustCompile(`(?s)<!-- ([A-Z]\w+) -->\n.*?<!-- end -->`)
	for _, page := range pages(t) {
		text := read(t, page)
		current := marked.ReplaceAllStringFunc(text, func(old string) string {
			name := marked.FindStringSubmatch(old)[1]
			return "<!-- " + name + " -->\n" + fieldTable(t, document.Components.Schemas, name) + "<!-- end -->"
		})
		if current != text && (!*update || os.WriteFile(page, []byte(current), 0o644) != nil) {
			t.Errorf("%s is behind openapi.yaml; run make generate", page)
		}
	}
}

func fieldTable(t *testing.T, schemas map[string]schema, name string) string {
	table, properties := "| Field | Type | Meaning |\n|---|---|---|\n", schemas[name].Properties.Content
	for i := 0; i < len(properties); i += 2 {
		var field schema
		if err := properties[i+1].Decode(&field); err != nil {
			t.Fatal(err)
		}
		if field.Ref != "" {
			field = schemas[path.Base(field.Ref)]
		}
		meaning := strings.Join(strings.Fields(field.Description), " ")
		if _, isObject := field.Default.(map[string]any); field.Default != nil && !isObject {
			meaning += fmt.Sprintf(" Default `%v`.", field.Default)
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", properties[i].Value, cmp.Or(strings.Join(field.Enum, ", "), field.Type), meaning)
	}
	return table
}
