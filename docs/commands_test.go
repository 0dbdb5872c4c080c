package docs

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/fitout-eks/fitout/internal/cli"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/web/reference"
)

// checkScript checks each call of fitout, and each of the API. It runs nothing.
func checkScript(script string) error {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(regexp.MustCompile(`(?m)^\$ `).ReplaceAllString(script, "")), "")
	if err != nil {
		return fmt.Errorf("reading the commands: %w", err)
	}
	var faults []error
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, unquoted(word.Parts))
		}
		var err error
		switch path.Base(words[0]) {
		case "fitout":
			err = checkCommand(words[1:])
		case "curl":
			err = checkCurl(words[1:])
		case "call": // The shorthand of api.md.
			err = checkCurl(append([]string{"$FITOUT_URL" + words[1]}, words[2:]...))
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", strings.Join(words, " "), err))
		}
		return true
	})
	return errors.Join(faults...)
}

// unquoted leaves each variable as its name.
func unquoted(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += part.Value
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += unquoted(part.Parts)
		case *syntax.ParamExp:
			word += "$" + part.Param.Value
		default:
			word += "$(…)"
		}
	}
	return word
}

// findCommand checks only the names of the command and its flags, as running text may leave out their values.
func findCommand(words []string) (*cobra.Command, []string, error) {
	root := cli.Commands()
	root.InitDefaultCompletionCmd()
	command, rest, err := root.Find(words)
	if err != nil {
		return nil, nil, err
	}
	if takesArguments := command.Use != command.Name(); command.HasSubCommands() && !takesArguments && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		return nil, nil, fmt.Errorf("there is no command %s", rest[0])
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	for _, word := range rest {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && command.Flag(name[2:]) == nil {
			return nil, nil, fmt.Errorf("there is no flag %s", name)
		}
	}
	return command, rest, nil
}

func checkCommand(words []string) error {
	command, rest, err := findCommand(words)
	if err != nil {
		return err
	}
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	if err := errors.Join(command.ValidateArgs(command.Flags().Args()), command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
		return err
	}
	if command.Flag("spec") == nil || command.Flag("file").Changed {
		return nil
	}
	body := map[string]any{}
	for _, name := range []string{"cluster", "kind", "name", "action", "reason"} {
		if flag := command.Flag(name); flag.Changed {
			body[name] = flag.Value.String()
		}
	}
	if spec := command.Flag("spec"); spec.Changed {
		if body["spec"], err = input.ParseFile([]byte(spec.Value.String())); err != nil {
			return err
		}
	}
	return validate.Request(body).OrNil()
}

func checkCurl(words []string) error {
	valueOf := func(flag string) string {
		if i := slices.Index(words, flag); i >= 0 && i+1 < len(words) {
			return words[i+1]
		}
		return ""
	}
	i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "$FITOUT_URL") })
	switch {
	case slices.Contains(words, "$FITOUT_URL$@"), strings.Contains(strings.Join(words, " "), "/_sandbox/"):
		return nil // The shorthand's definition, and the sandbox's own API.
	case i < 0:
		return errors.New("cannot classify a call whose address does not start with $FITOUT_URL")
	}
	address, err := url.Parse(strings.TrimPrefix(words[i], "$FITOUT_URL"))
	if err != nil {
		return err
	}
	method, body := "GET", valueOf("-d")
	if body != "" {
		method = "POST"
	}
	route, err := findRoute(cmp.Or(valueOf("-X"), method), address.Path)
	if err != nil {
		return err
	}
	operation := input.OperationAt(route.Method, route.Path)
	for name := range address.Query() {
		if _, known := operation.Query[name]; !known {
			return fmt.Errorf("there is no parameter %s", name)
		}
	}
	if operation.Body == "" && body != "" {
		return errors.New("the route takes no body")
	} else if operation.Body == "" {
		return nil
	}
	return checkBody(operation.Body, cmp.Or(body, "{}"))
}

func findRoute(method, address string) (reference.Route, error) {
	document, err := reference.Read()
	if err != nil {
		return reference.Route{}, err
	}
	for _, route := range document.Routes {
		if matches, _ := path.Match(strings.ReplaceAll(route.Path, "{id}", "*"), address); matches && route.Method == method {
			return route, nil
		}
	}
	return reference.Route{}, fmt.Errorf("there is no route %s %s", method, address)
}
