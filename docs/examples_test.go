package docs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/web/reference"
)

// A fence names its language. A second word names the OpenAPI schema that the block fits, or is "unchecked".
var fenced = regexp.MustCompile("(?ms)^( *)```(\\w*) ?(\\w*)\n(.*?)^ *```$")

// example is one block of a page.
type example struct{ page, language, mark, text string }

func TestEveryExampleIsValid(t *testing.T) {
	for _, page := range pages(t) {
		text := read(t, page)
		blocks := fenced.FindAllStringSubmatch(text, -1)
		if 2*len(blocks) != strings.Count(text, "```") {
			t.Errorf("%s has a fence that cannot be read", page)
		}
		for _, block := range blocks {
			unindented := strings.ReplaceAll("\n"+block[4], "\n"+block[1], "\n")[1:]
			if err := (example{page, block[2], block[3], unindented}).check(t); err != nil {
				before, _, _ := strings.Cut(text, block[0])
				t.Errorf("%s:%d: %v", page, 1+strings.Count(before, "\n"), err)
			}
		}
		for _, inline := range regexp.MustCompile("`(fitout [^`\n]+)`").FindAllStringSubmatch(text, -1) {
			if _, _, err := findCommand(strings.Fields(inline[1])[1:]); err != nil {
				t.Errorf("%s: %s: %v", page, inline[0], err)
			}
		}
	}
}

func TestTheDocumentsExamplesAreValid(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		t.Fatal(err)
	}
	if err := document.Validate(t.Context(), openapi3.EnableExamplesValidation()); err != nil {
		t.Error(err)
	}
	shown, err := reference.Read()
	if err != nil {
		t.Fatal(err)
	}
	for kind, spec := range specSchemas {
		if err := checkRequest(`{"cluster": "orders-dev", "kind": "` + kind + `", "spec": ` + reference.JSON(shown.Schemas[spec].Example, "") + `}`); err != nil {
			t.Errorf("the example of %s: %v", spec, err)
		}
	}
	for _, route := range shown.Routes {
		if err := checkScript(shown.Curl(route)); err != nil {
			t.Errorf("the example at /docs/routes/%s: %v", route.ID, err)
		}
	}
}

func TestWrongExamplesAreCaught(t *testing.T) {
	for want, wrong := range map[string]example{
		"enable_irsaa":    {language: "yaml", text: "{cluster: a, kind: karpenter, spec: {enable_irsaa: true}}"},
		"soakk":           {page: "node-pool.md", language: "yaml", text: "soakk: 1m"},
		"plan_expires":    {language: "yaml", text: "plan_expires_after: soon"},
		"cannot classify": {language: "toml"},
		"--clutser":       {language: "sh", text: "ID=$(bin/fitout request create --clutser a)"},
		"aprove":          {language: "console", text: "$ fitout request aprove req_1\noutput"},
		"/spec/nothing":   {language: "sh", text: "fitout request create --cluster a --kind adot --spec '{nothing: 1}'"},
		"no route":        {language: "sh", text: `curl -X POST "$FITOUT_URL/v1/kinds"`},
		"colour":          {language: "sh", text: `curl "$FITOUT_URL/v1/requests?colour=red"`},
		"plan_digest":     {language: "sh", text: `curl "$FITOUT_URL/v1/requests/$ID/approve" -d '{}'`},
	} {
		if err := wrong.check(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, which lacks %q", wrong.text, err, want)
		}
	}
}

func (e example) check(t *testing.T) error {
	switch {
	case e.mark == "unchecked", e.language == "text":
		return nil
	case e.mark != "":
		return checkBody(input.Schema(e.mark), e.text)
	case e.language == "sh":
		return checkScript(e.text)
	case e.language == "console":
		return checkScript(strings.Join(regexp.MustCompile(`(?m)^\$ (.*\\\n)*.*`).FindAllString(e.text, -1), "\n"))
	case e.language == "yaml", e.language == "json":
		return e.checkData(t)
	}
	return errors.New("cannot classify the block; give it a language, and mark it `unchecked` if nothing can check it")
}

var specSchemas = map[string]string{"karpenter": "KarpenterSpec", "node-pool": "NodePoolSpec", "adot": "ADOTSpec", "workload-identity": "WorkloadIdentitySpec"}

// checkData takes a block for requests if it has a kind, for part of a spec on a kind's page, and else for config.
func (e example) checkData(t *testing.T) error {
	if e.language == "json" && !json.Valid([]byte(e.text)) {
		return errors.New("it is not JSON")
	}
	documents, err := input.ReadDocuments([]byte(e.text))
	if err != nil {
		return err
	}
	var faults []error
	for _, document := range documents {
		fields, _ := document.Value.(map[string]any)
		switch kind := strings.TrimSuffix(filepath.Base(e.page), ".md"); {
		case fields["kind"] != nil:
			faults = append(faults, validate.Request(fields).OrNil())
		case specSchemas[kind] != "":
			faults = append(faults, checkFragment(kind, fields))
		default:
			return checkConfig(t, e.text)
		}
	}
	return errors.Join(faults...)
}

// checkFragment adds the fields that a spec cannot do without.
func checkFragment(kind string, spec map[string]any) error {
	if inner, wrapped := spec["spec"].(map[string]any); wrapped && len(spec) == 1 {
		spec = inner
	}
	if spec == nil {
		return errors.New("it is no part of a spec")
	}
	for _, required := range map[string][]string{"node-pool": {"node_group"}, "workload-identity": {"namespace", "service_account"}}[kind] {
		if spec[required] == nil {
			spec[required] = "example"
		}
	}
	return validate.Request(map[string]any{"cluster": "orders-dev", "kind": kind, "spec": spec}).OrNil()
}

// checkConfig does not look for the files of secrets that an example names.
func checkConfig(t *testing.T, text string) error {
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return err
	}
	_, err := config.LoadRules(file)
	return err
}

func checkRequest(text string) error { return checkBody(validate.RequestSchema, text) }

func checkBody(schema input.Schema, text string) error {
	body, err := input.ParseFile([]byte(text))
	if err != nil {
		return fmt.Errorf("reading the body: %w", err)
	}
	switch schema {
	case validate.RequestSchema:
		return validate.Request(body).OrNil()
	case validate.RolloutSchema:
		return validate.Rollout(body).OrNil()
	}
	return schema.Validate(body).OrNil()
}
