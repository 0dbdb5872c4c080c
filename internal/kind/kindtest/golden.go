package kindtest

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

// Goldens applies each spec to a plain cluster of its own, compares its plan with the golden one of its name, and removes it again.
func Goldens(t *testing.T, of kind.Kind, specs map[string]string) {
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			account := sandboxtest.NewAccount(t, "us-west-2")
			cluster := account.Cluster(t, "orders")
			account.NodeGroup(t, cluster, "system")
			account.StartKubernetes(t, cluster)
			e := NewKind(t, kt.EnvOf(t, account, cluster), of)
			e.Golden(name, e.Apply(spec))
			e.Apply(Removal)
		})
	}
}

// Golden compares a plan with testdata/NAME.plan.yaml. With -update it writes that file.
func (e *Enablement) Golden(name string, planned plan.Plan) {
	e.t.Helper()
	path, got := filepath.Join("testdata", name+".plan.yaml"), e.render(planned)
	if *update {
		kt.Check(e.t, os.MkdirAll("testdata", 0o755))
		kt.Check(e.t, os.WriteFile(path, []byte(got), 0o644))
	}
	want := string(kt.Must(os.ReadFile(path))(e.t))
	if diff := gocmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		e.t.Errorf("the plan differs from %s (-golden +planned). If that is meant, run with -update.\n%s", path, diff)
	}
}

// render leaves out what differs from one sandbox to the next.
func (e *Enablement) render(planned plan.Plan) string {
	planned.Digest = ""
	text := e.aliases().Replace(string(kt.Must(json.Marshal(planned))(e.t)))
	for _, random := range randomParts {
		text = random.pattern.ReplaceAllString(text, random.mask)
	}
	text = aliasList.ReplaceAllStringFunc(text, func(list string) string {
		sorted := slices.Sorted(slices.Values(alias.FindAllString(list, -1)))
		return alias.ReplaceAllStringFunc(list, func(string) (next string) {
			next, sorted = sorted[0], sorted[1:]
			return next
		})
	})
	var masked plan.Plan
	kt.Check(e.t, json.Unmarshal([]byte(text), &masked))
	slices.SortStableFunc(masked.Steps, func(a, b plan.Step) int { return cmp.Compare(a.ID, b.ID) })
	for _, step := range masked.Steps {
		slices.Sort(step.DependsOn)
	}
	return string(kt.Must(yaml.Marshal(masked.With()))(e.t))
}

var (
	alias     = regexp.MustCompile(`(subnet|sg)\([^()]*\)`)
	aliasList = regexp.MustCompile(alias.String() + `([,"\\ ]+(and |n)?` + alias.String() + `)+`)

	randomParts = []struct {
		pattern *regexp.Regexp
		mask    string
	}{
		{regexp.MustCompile(`\b(vpc|lt|ami|nat|rtb|i)-[0-9a-f]{8,17}\b`), "$1-ID"},
		{regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "UUID"},
		{regexp.MustCompile(`\bip-[0-9-]+`), "ip-ADDRESS"},
		{regexp.MustCompile(`/id/\w{32}`), "/id/ISSUER"},
		{regexp.MustCompile(`\b[0-9a-f]{12,64}\b`), "DIGEST"},
		// Derived names hash the account. An AMI release's date looks the same, and follows a version.
		{regexp.MustCompile(`([^.]\w|-\d)(-([0-9a-f]{8}|[0-9a-f]{6})\b)+`), "$1-HASH"},
	}
	clusterGroupSuffix = regexp.MustCompile(`-[0-9A-Fa-f]{6,}$`)
)

// aliases name each subnet by its addresses, and each security group by its name.
func (e *Enablement) aliases() *strings.Replacer {
	account, ctx := e.env.Account, e.t.Context()
	pairs := []string{account.ID, "ACCOUNT", account.Sandbox.URL(), "SANDBOX", e.Owner.Enablement, "ENABLEMENT"}
	for _, subnet := range kt.Must(account.EC2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{}))(e.t).Subnets {
		pairs = append(pairs, *subnet.SubnetId, "subnet("+*subnet.CidrBlock+")")
	}
	for _, group := range kt.Must(account.EC2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{}))(e.t).SecurityGroups {
		pairs = append(pairs, *group.GroupId, "sg("+clusterGroupSuffix.ReplaceAllString(*group.GroupName, "")+")")
	}
	return strings.NewReplacer(pairs...)
}
