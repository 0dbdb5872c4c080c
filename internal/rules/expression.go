package rules

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

// costLimit is in CEL's units, of about one for each operation. It is enough for many passes over the largest plan.
const costLimit = 250_000

var ruleEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		ext.NativeTypes(ext.ParseStructTag("json"),
			reflect.TypeFor[requestView](), reflect.TypeFor[Cluster](), reflect.TypeFor[Requester](), reflect.TypeFor[planView]()),
		cel.Variable("request", typeOf[requestView]()),
		cel.Variable("cluster", typeOf[Cluster]()),
		cel.Variable("requester", typeOf[Requester]()),
		cel.Variable("plan", typeOf[planView]()),
		cel.Function("gains", cel.MemberOverload("access_gains_string",
			[]*cel.Type{typeOf[accessView](), cel.StringType}, cel.BoolType, cel.BinaryBinding(gains))),
	)
})

// An exception is asked about one role at a time.
var exceptionEnv = sync.OnceValues(func() (*cel.Env, error) {
	env, err := ruleEnv()
	if err != nil {
		return nil, err
	}
	return env.Extend(cel.Variable("role", cel.StringType))
})

func typeOf[T any]() *cel.Type { return cel.ObjectType(reflect.TypeFor[T]().String()) }

func gains(access, action ref.Val) ref.Val {
	view, isAccess := reflect.Indirect(reflect.ValueOf(access.Value())).Interface().(accessView)
	name, isText := action.Value().(string)
	if !isAccess || !isText {
		return types.NoSuchOverloadErr()
	}
	return types.Bool(view.gains(name))
}

type anyRule interface{ rule() Rule }

func (r Rule) rule() Rule { return r }

// compiled is a rule that is ready to run.
type compiled[R anyRule] struct {
	settings R
	program  cel.Program
	names    Names
}

func compileAll[R anyRule](errs *input.Errors, key string, list []R, newEnv func() (*cel.Env, error)) []compiled[R] {
	var all []compiled[R]
	named := map[string]bool{}
	for i, settings := range list {
		rule, at := settings.rule(), input.Pointer(key, strconv.Itoa(i))
		if named[rule.Name] {
			errs.Add(at+"/name", "an earlier rule has this name")
		}
		named[rule.Name] = true
		program, names, err := compile(newEnv, rule.When)
		if err != nil {
			errs.Add(at+"/when", "%v", err)
		}
		all = append(all, compiled[R]{settings, program, names})
	}
	return all
}

func compile(newEnv func() (*cel.Env, error), expression string) (cel.Program, Names, error) {
	env, err := newEnv()
	if err != nil {
		return nil, Names{}, fmt.Errorf("setting up CEL: %w", err)
	}
	checked, issues := env.Compile(expression)
	if issues.Err() != nil {
		var errs []string
		for _, bad := range issues.Errors() {
			errs = append(errs, fmt.Sprintf("%s, at %d:%d of the expression",
				strings.TrimSuffix(bad.Message, " (in container '')"), bad.Location.Line(), bad.Location.Column()+1))
		}
		return nil, Names{}, errors.New(strings.Join(errs, "; "))
	}
	// What comes from the spec has no type until the rule runs.
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, Names{}, fmt.Errorf("must be true or false, and is of type %s", result)
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptPartialEval))
	return program, namesIn(checked.NativeRep()), err
}

// matching lists the rules that match, and a blocker for each that fails.
func matching[R anyRule](rules []compiled[R], values variables) (matches []R, failures []plan.Finding) {
	for _, rule := range rules {
		result, _, err := rule.program.Eval(map[string]any(values))
		if _, isBool := result.(types.Bool); err == nil && !isBool {
			err = fmt.Errorf("its result is of type %s, not true or false", result.Type().TypeName())
		}
		if name := rule.settings.rule().Name; err != nil {
			failures = append(failures, plan.Blocker("rule_failed", name, "The rule %q failed, which denies the request: %.300s.", name, err.Error()).
				WithRemedy("Ask the operator to fix the rule, then replan."))
		} else if result == types.True {
			matches = append(matches, rule.settings)
		}
	}
	return matches, failures
}
