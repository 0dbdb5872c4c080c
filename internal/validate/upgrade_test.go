package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/input"
)

func TestWhatIsWrongWithAnUpgrade(t *testing.T) {
	for text, want := range map[string]string{
		`{"cluster": "orders", "to": 1.30}`:                            "",
		`{"selector": {"names": ["*"]}, "to": "1.34", "soak": "0s"}`:   "",
		`{"cluster": "orders", "to": "v1.34"}`:                         `/to: must be a minor version such as "1.34"`,
		`{"to": "1.34"}`:                                               "/cluster: is required, unless",
		`{"cluster": "a", "selector": {"names": ["*"]}, "to": "1.34"}`: "give one of the two",
		`{"cluster": "a", "to": "1.34", "concurrency": 2}`:             "/concurrency: goes only with a selector",
		`{"cluster": "a", "to": "1.34", "soak": "long"}`:               "/soak: must be a duration",
		`{"selector": {"names": null}, "to": "1.34"}`:                  "/selector/names",
	} {
		body, _ := input.Parse([]byte(text))
		if err := Upgrade(body).OrNil(); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestAVersionKeepsItsSpellingWithoutQuotes(t *testing.T) {
	for _, text := range []string{`{"cluster": "orders", "to": 1.40}`, "cluster: orders\nto: 1.40"} {
		body, _ := input.ParseFile([]byte(text))
		if errs := Upgrade(body); len(errs) > 0 || body.(map[string]any)["to"] != "1.40" {
			t.Errorf("%s gives %#v, %v", text, body, errs)
		}
	}
}

func TestOnlyAnUpgradeAsksForItsKinds(t *testing.T) {
	for schema, text := range map[input.Schema]string{
		RequestSchema: `{"cluster": "a", "kind": "%s"}`,
		BatchSchema:   `{"requests": [{"cluster": "a", "kind": "%s"}]}`,
		RolloutSchema: `{"selector": {"names": ["*"]}, "patch": {}, "kind": "%s"}`,
	} {
		for kind, want := range map[string]string{"control-plane": "only an upgrade asks for", "nonsense": "must be one of karpenter,"} {
			body, _ := input.Parse(fmt.Appendf(nil, text, kind))
			if got := Body(schema, body).Error(); !strings.Contains(got, want) || strings.Contains(got, "control-plane") {
				t.Errorf("%s of %s gives %q, want %q", schema, kind, got, want)
			}
		}
	}
}
