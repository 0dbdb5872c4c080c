package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cli"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/tools"
)

// takenByServe wants the arguments of a container to be those of `fitout serve`.
func takenByServe(t testing.TB, args []string) {
	t.Helper()
	command, flags, err := cli.Commands().Find(args)
	check(t, err)
	check(t, command.ParseFlags(flags))
	equal(t, "the command", append([]string{command.Name()}, command.Flags().Args()...), []string{"serve"})
}

// installOwnChart is a case of another test, whose control plane it shares.
func (w *world) installOwnChart() {
	t, client := w.t, pool{w}.client()
	w.create(`---
{apiVersion: v1, kind: Namespace, metadata: {name: fitout, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: fitout-tls, namespace: fitout}}
---
{apiVersion: v1, kind: Secret, metadata: {name: fitout-key, namespace: fitout}, stringData: {key: dummy}}`)
	const install = "upgrade --install fitout ../../deploy/helm --namespace fitout --set image.repository=fitout,image.tag=v1"
	_, err := w.aws.Run(t, w.eks, "", "helm", strings.Fields(install+",aws.identity=irsa,worker.replicas=1")...)
	if err == nil {
		t.Fatal("the schema let bad values pass")
	}
	contains(t, err.Error(), "/aws/roleArn", "'worker' not allowed")

	w.helm(install + ",aws.identity=irsa,aws.roleArn=" + w.aws.RoleARN + ",api.tlsSecretName=fitout-tls,keyFile.secretName=fitout-key,workers.replicas=1" +
		",ingress.enabled=true,ingress.host=fitout.example.com,config.public_url=https://fitout.example.com,config.calls_per_minute=20000000")
	eventually(t, "each budget has its ready pods", func() bool {
		healthy := map[string]int32{}
		for _, budget := range must(client.PolicyV1().PodDisruptionBudgets("fitout").List(t.Context(), metav1.ListOptions{}))(t).Items {
			healthy[budget.Name] = budget.Status.CurrentHealthy
		}
		return healthy["fitout-api"] == 2 && healthy["fitout-workers"] == 1
	})
	for _, pod := range must(client.CoreV1().Pods("fitout").List(t.Context(), metav1.ListOptions{}))(t).Items {
		takenByServe(t, pod.Spec.Containers[0].Args)
		contains(t, asJSON(pod.Spec.Containers[0]), "--only="+pod.Labels["app.kubernetes.io/component"], "FITOUT_DATABASE_URL", w.aws.RoleARN)
		contains(t, asJSON(pod.Spec), `"FITOUT_KEY_FILE","value":"/etc/fitout/key/key"`, `"mountPath":"/etc/fitout/key"`, `"secretName":"fitout-key"`)
	}
	file := must(client.CoreV1().ConfigMaps("fitout").Get(t.Context(), "fitout", metav1.GetOptions{}))(t).Data["config.yaml"]
	equal(t, "a setting of the config", must(config.Parse([]byte(file)))(t).CallsPerMinute, 20_000_000)
}

func TestTheImageAndComposeStartTheServer(t *testing.T) {
	t.Parallel()
	var command []string
	check(t, yaml.Unmarshal(regexp.MustCompile(`(?m)^CMD (.*)`).FindSubmatch(must(os.ReadFile("../../deploy/Dockerfile"))(t))[1], &command))
	takenByServe(t, command)

	var compose struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
		}
		Configs map[string]struct{ Content string }
	}
	check(t, yaml.Unmarshal(must(os.ReadFile("../../docker-compose.yml"))(t), &compose))
	takenByServe(t, compose.Services["fitout"].Command)
	must(config.Parse([]byte(compose.Configs["fitout"].Content)))(t)

	// It cannot read the sandbox's env file, so it repeats it.
	box, up := sandboxtest.Shared(t), compose.Services["sandbox"].Command
	for _, setting := range box.Env() {
		if name, value, _ := strings.Cut(setting, "="); name != "AWS_DEFAULT_REGION" {
			equal(t, name, compose.Services["fitout"].Environment[name], strings.Replace(value, box.URL(), "http://127.0.0.1:"+up[len(up)-1], 1))
		}
	}
}

// The scripts of `make check-deploy` answer yes.
func TestTheScriptForARealAccountAsksFirst(t *testing.T) {
	t.Parallel()
	account := sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	account.NodeGroup(t, account.Cluster(t, "scratch"), "system")
	shell, scratch := newCheckout(t, "unused", "unused"), t.TempDir()
	check(t, os.Symlink(must(tools.Find("initdb"))(t), filepath.Join(shell.bin, "initdb")))
	env := map[string]string{"TMPDIR": scratch, "TRY": must(filepath.Abs("../../deploy/try.sh"))(t)}
	for _, setting := range account.Sandbox.Env() {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	declined := shell.start(`"$TRY" scratch us-west-2 --role-arn `+account.RoleARN+` <<<no`, env)()
	contains(t, declined.out+declined.err, "create iam.role/KarpenterController", "Nothing was written")
	equal(t, "the exit code, the writes and the folders left", []int{declined.code, len(account.Writes()), len(must(os.ReadDir(scratch))(t))}, []int{0, 0, 0})
}
