package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// textStyle is an ANSI attribute.
type textStyle string

const (
	plain  textStyle = ""
	bold   textStyle = "1"
	faint  textStyle = "2"
	red    textStyle = "31"
	green  textStyle = "32"
	yellow textStyle = "33"
)

// printer is the only way that text reaches a person. A requester's text is shown to an approver,
// so nothing in it may move the cursor, start a line of its own, reorder one, or give a pipeline's runner a command.
type printer struct {
	to     io.Writer
	colour bool
	// indent is added to the depth of every line.
	indent int
	// err is the first failure to write.
	err error
}

func newPrinter(to io.Writer, getenv func(string) string) *printer {
	file, isFile := to.(*os.File)
	return &printer{to: to, colour: isFile && term.IsTerminal(int(file.Fd())) && getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"}
}

// line prints exactly one line, indented by depth.
func (p *printer) line(depth int, style textStyle, format string, args ...any) {
	text := strings.TrimRight(strings.Repeat("  ", p.indent+depth)+escapeCICommands(printable(fmt.Sprintf(format, args...))), " ")
	if p.colour && style != plain {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.to, text)
	}
}

// paragraph keeps the text's own line breaks.
func (p *printer) paragraph(text string) {
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		p.line(0, plain, "%s", line)
	}
}

func (p *printer) blank() { p.line(0, plain, "") }

// nested has what is printed meanwhile indented, and its headings not set apart.
func (p *printer) nested(depth int, do func()) {
	p.indent += depth
	defer func() { p.indent -= depth }()
	do()
}

func (p *printer) heading(title string) {
	if p.indent == 0 {
		p.blank()
	}
	p.line(0, bold, "%s", title)
}

func (p *printer) table(depth int, rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t")) // A strings.Builder takes any write.
	}
	_ = columns.Flush()
	for line := range strings.Lines(aligned.String()) {
		p.line(depth, plain, "%s", strings.TrimSuffix(line, "\n"))
	}
}

// fields prints the pairs of label and value that have a value.
func (p *printer) fields(pairs ...[2]string) {
	var rows [][]string
	for _, pair := range pairs {
		if pair[1] != "" {
			rows = append(rows, pair[:])
		}
	}
	p.table(0, rows)
}

// GitHub's runner obeys a line that starts with :: or holds ##[ anywhere. Its comparison may pass over combining marks.
var (
	commandAtStart = regexp.MustCompile(`^([\pZ\pM]*):(\pM*:)`)
	commandInLine  = regexp.MustCompile(`(#[\pM\pC]*#[\pM\pC]*)\[`)
)

// escapeCICommands keeps a printable line from being a workflow command.
func escapeCICommands(line string) string {
	return commandInLine.ReplaceAllString(commandAtStart.ReplaceAllString(line, `$1\x3a$2`), `$1\x5b`)
}

// printable writes what has no shape of its own as an escape, such as \n or \x1b.
func printable(text string) string {
	var safe strings.Builder
	for _, character := range text {
		if unicode.IsGraphic(character) {
			safe.WriteRune(character)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(character), "'"))
		}
	}
	return safe.String()
}
