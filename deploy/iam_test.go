// Package deploy holds the shipped policies to the code. internal/e2e runs Fitout under them.
package deploy

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// implied are the actions that AWS asks of a caller for some other call.
var implied = map[string]string{
	"ec2:RunInstances":             "eks:CreateNodegroup",
	"iam:PassRole":                 "eks:CreatePodIdentityAssociation",
	"iam:TagOpenIDConnectProvider": "iam:CreateOpenIDConnectProvider",
}

// ungranted are the calls that no policy allows, each with the reason.
var ungranted = map[string]string{
	"iam:DeleteRolePermissionsBoundary": "it is made only where the config has no boundary",
	"sts:GetCallerIdentity":             "it needs no permission",
}

func TestThePoliciesAllowJustTheCallsThatTheCodeMakes(t *testing.T) {
	calls := callsInSource(t)
	reads, writes := allowedBy(t, "read"), allowedBy(t, "write-iam", "write-clusters", "cluster-access", "upgrade")
	for action, where := range calls {
		if ungranted[action] == "" && !slices.Contains(reads, action) && !slices.Contains(writes, action) {
			t.Errorf("%s calls %s, which the policies in deploy/iam do not allow", where, action)
		}
	}
	for _, action := range slices.Concat(reads, writes) {
		if calls[action] == "" && calls[implied[action]] == "" || ungranted[action] != "" {
			t.Errorf("a policy allows %s, which Fitout does not need", action)
		}
		if isRead(action) != slices.Contains(reads, action) {
			t.Errorf("%s is in the wrong policy: read.json has every read, and nothing else", action)
		}
	}
	for _, action := range allowedBy(t, "pass", "adopt") {
		if !slices.Contains(writes, action) {
			t.Errorf("an opt-in allows %s, and may only extend the write role's own actions to more resources", action)
		}
	}
}

func TestTheServersOwnRoleOnlyAssumesOthers(t *testing.T) {
	if got := allowedBy(t, "server"); !slices.Equal(got, []string{"sts:AssumeRole", "sts:TagSession"}) {
		t.Errorf("server.json allows %v", got)
	}
}

// isRead counts the refresh of insights, which changes only what EKS knows.
func isRead(action string) bool {
	return regexp.MustCompile(`:(Describe|Get|List|StartInsightsRefresh)`).MatchString(action)
}

func allowedBy(t *testing.T, policies ...string) (actions []string) {
	t.Helper()
	for _, name := range policies {
		text, err := os.ReadFile("iam/" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		document, err := policydoc.Parse(string(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, statement := range document.Statement {
			if statement.Effect != policydoc.Allow {
				continue
			}
			if actions = append(actions, statement.Action...); len(statement.NotAction) > 0 {
				t.Errorf("%s allows all but some actions", name)
			}
		}
	}
	return actions
}

// callsInSource maps the action of each SDK call in the product to a file that makes it.
func callsInSource(t *testing.T) map[string]string {
	t.Helper()
	calls := map[string]string{}
	for _, root := range []string{"../cmd/fitout", "../internal", "../web"} {
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && (entry.Name() == "sandbox" || strings.HasSuffix(name, "test")):
				return filepath.SkipDir
			case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
				return nil
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for _, action := range callsIn(file) {
				calls[action] = name
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return calls
}

var (
	serviceImport = regexp.MustCompile(`^"github.com/aws/aws-sdk-go-v2/service/(\w+)"$`)
	operationType = regexp.MustCompile(`^(\w+)Input$|^New(\w+)Paginator$`)
	// clients are the fields of cloud.Clients, which in lower case are IAM's names of the services.
	clients = []string{"AutoScaling", "CloudWatch", "EC2", "EKS", "Events", "IAM", "KMS", "SQS", "SSM", "STS"}
)

// callsIn knows a call by its input's type or its paginator, and one with a nil input by its client.
func callsIn(file *ast.File) (actions []string) {
	services := map[string]string{}
	for _, imported := range file.Imports {
		if match := serviceImport.FindStringSubmatch(imported.Path.Value); match != nil {
			name := match[1]
			if imported.Name != nil {
				name = imported.Name.Name
			}
			services[name] = strings.Replace(match[1], "eventbridge", "events", 1)
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if service := services[lastName(node.X)]; service != "" {
				if match := operationType.FindStringSubmatch(node.Sel.Name); match != nil {
					actions = append(actions, service+":"+match[1]+match[2])
				}
			}
		case *ast.CallExpr:
			method, isMethod := node.Fun.(*ast.SelectorExpr)
			if isMethod && len(node.Args) > 1 && lastName(node.Args[1]) == "nil" && slices.Contains(clients, lastName(method.X)) {
				actions = append(actions, strings.ToLower(lastName(method.X))+":"+method.Sel.Name)
			}
		}
		return true
	})
	return actions
}

func lastName(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return expression.Sel.Name
	}
	return ""
}

func TestEverySpellingOfACallIsFound(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		import (sdk "github.com/aws/aws-sdk-go-v2/service/eventbridge"; "github.com/aws/aws-sdk-go-v2/service/s3")
		func f() { write(&sdk.PutRuleInput{}); s3.NewListBucketsPaginator(client, nil); on.IAM.GetUser(ctx, nil) }`, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got := callsIn(file); !slices.Equal(got, []string{"events:PutRule", "s3:ListBuckets", "iam:GetUser"}) {
		t.Errorf("found %v", got)
	}
}
