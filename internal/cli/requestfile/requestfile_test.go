package requestfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/validate"
)

const adot = "cluster: orders\nkind: adot\n"

func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRead(t *testing.T) {
	var tooMany strings.Builder
	for i := range validate.MaxBatch + 1 {
		fmt.Fprintf(&tooMany, "- {cluster: c%d, kind: adot}\n", i)
	}
	for name, c := range map[string]struct {
		files map[string]string
		paths []string
		stdin string
		// want has a line for each request, or else for each problem.
		want []string
	}{
		"a folder, without what is hidden or of another type": {
			files: map[string]string{
				"all/a.yaml": adot, "all/more/b.JSON": `{"cluster": "orders", "kind": "node-pool", "spec": {"node_group": "web"}}`,
				"all/.github/ci.yaml": "on: push", "all/.lock.yaml": "?", "all/README.md": "Requests",
			},
			paths: []string{"all", "all/a.yaml"},
			want:  []string{"all/a.yaml:1 adot/default on orders", "all/more/b.JSON:1 node-pool/web on orders"},
		},
		"several documents": {
			paths: []string{Stdin}, stdin: adot + "---\n" + adot + "name: second\n",
			want: []string{"<stdin>:1 adot/default on orders", "<stdin>:4 adot/second on orders"},
		},
		"every problem of every file, by line": {
			files: map[string]string{"a.yaml": "kind: adot\nspec:\n  tags: []\nclustr: a\n", "b.yaml": adot + "kind: adot\n"},
			paths: []string{"a.yaml", "b.yaml", "c.yaml", ""},
			want: []string{
				"a path is empty",
				"a.yaml:1: /cluster: is required",
				"a.yaml:3: /spec/tags: must be of type object, not array",
				`a.yaml:4: /clustr: unknown field; did you mean "cluster"?`,
				"b.yaml:3: /kind is given twice",
				"c.yaml: no such file or directory",
			},
		},
		"one enablement twice": {
			files: map[string]string{"a.yaml": adot, "b.yaml": adot + "name: default\n"}, paths: []string{"."},
			want: []string{"b.yaml:1: is for the same enablement as a.yaml:1, which is adot/default on orders"},
		},
		"UTF-16 with no mark": {
			paths: []string{Stdin}, stdin: strings.Join(strings.Split(adot, ""), "\x00") + "\x00",
			want: []string{"<stdin>:1: it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8"},
		},
		"no request":        {paths: []string{Stdin}, stdin: "# Nothing\n", want: []string{"there is no request in -"}},
		"too long a file":   {paths: []string{Stdin}, stdin: strings.Repeat("#", 2*input.MaxBytes), want: []string{"<stdin>: it is over 1 MiB"}},
		"too many requests": {paths: []string{Stdin}, stdin: tooMany.String(), want: []string{"there are 501 requests, and one command takes up to 500"}},
	} {
		t.Run(name, func(t *testing.T) {
			inFolderWith(t, c.files)
			requests, err := Read(c.paths, strings.NewReader(c.stdin))
			got := lo.Map(requests, func(request Request, _ int) string { return fmt.Sprint(request.Position(), request.Enablement) })
			if err != nil {
				got = strings.Split(err.Error(), "\n")[1:]
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestARequestIsSentInItsNormalForm(t *testing.T) {
	requests, err := Read([]string{Stdin}, strings.NewReader("{cluster: ' orders', kind: Karpenter, spec: {karpenter_version: 1.10}}"))
	if want := `{"cluster":"orders","kind":"karpenter","spec":{"karpenter_version":"1.10"}}`; err != nil || string(requests[0].Body) != want {
		t.Errorf("got %v, %v", requests, err)
	}
}

func TestReadOne(t *testing.T) {
	for name, c := range map[string]struct{ text, wantError string }{
		"a valid document": {"reason: Incident", "<nil>"},
		"two documents":    {"- {}\n- {}", "- holds 2 documents, and this command takes one"},
		"an invalid one":   {"\nreason: ' '", "no request was made, because of 1 error:\n<stdin>:2: /reason: must be a reason"},
		"a syntax error":   {"a: b: c", "no request was made, because of 1 error:\n<stdin>:1: mapping values are not allowed in this context"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := ReadOne(Stdin, strings.NewReader(c.text), input.Schema("Reason").Validate); fmt.Sprint(err) != c.wantError {
				t.Errorf("got %v", err)
			}
		})
	}
}
