package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// parseYAML uses v3 of the library, which has the grammar of Helm and kubectl.
// v4 is stricter: it refuses `"a"# comment`, and reads `[arn:aws:s3:::]` as a mapping.
func parseYAML(text []byte) (roots []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// syntaxError gives an error of parseYAML its line. Where the parser names none, it is the first after which the text fails in that way.
func syntaxError(err error, text []byte) LineError {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if line == 0 {
		lines := slices.Collect(bytes.Lines(text))
		line = 1 + sort.Search(len(lines), func(i int) bool {
			_, early := parseYAML(bytes.Join(lines[:i+1], nil))
			return early != nil && early.Error() == err.Error()
		})
	}
	return LineError{line, shorten(parts[2]) + hint(text)}
}

// commonMistakes are causes of a syntax error that the parser's message does not point to.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab, and YAML needs spaces"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "has a no-break space in place of a space"},
	{regexp.MustCompile(`(?m)^[ \t]*//`), "has a // comment, and comments start with #"},
}

func hint(text []byte) string {
	for _, mistake := range commonMistakes {
		if found := mistake.pattern.FindIndex(text); found != nil {
			return fmt.Sprintf(" (line %d %s)", lineAt(text, found[0]), mistake.hint)
		}
	}
	return ""
}
