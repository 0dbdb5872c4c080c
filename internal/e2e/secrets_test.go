package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
)

const canary = "CANARY"

// readAll joins the answers to some routes, and the pages at some paths.
func (u user) readAll(paths ...string) (all string) {
	u.t.Helper()
	pages := newFormVisitor(u)
	pages.signIn()
	for _, path := range paths {
		if strings.HasPrefix(path, "/v1/") {
			all += string(u.get(path).body)
		} else {
			page, query, _ := strings.Cut(path, "?")
			all += string(pages.send("GET", page, query).body)
		}
	}
	return all
}

func TestFreeFormTextIsForThoseWhoMayRequestOrApprove(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, allowLoopback), kubernetes: true})
	hook := newReceiver(w.admin, "log", 204)
	env := `{"manager": {"env": {"KEY": "` + canary + `-live"}}}`
	must(w.aws.EKS.CreateAddon(t.Context(), &eks.CreateAddonInput{ClusterName: w.eks.Name, AddonName: new("adot"), ConfigurationValues: &env}))(t)
	contains(t, string(w.requester.post("/v1/clusters/"+w.cluster.ID+"/assess", nil).body), canary)

	const values = `"values": {"podAnnotations": {"key": "` + canary + `-chart"}}`
	handedOver := w.run(w.plan(`{"manage_kubernetes": false, "install": {` + values + `}}`))
	contains(t, asJSON(handedOver.Outputs), canary)
	bodies := []string{
		w.body(`{"probe": false, "install": {` + values + `}}`),
		`{"cluster": "orders", "kind": "adot", "adopt": true, "spec": {"addon_config": {"configuration_values": ` + env + `}}}`,
		`{"cluster": "orders", "kind": "adot", "name": "refused", "spec": {"enable_opentelemetry_operator": true, "enable_amazon_eks_adot": false, "helm_config": {"values": {"replicaCount": "` + canary + `"}}}}`,
		fmt.Sprintf(`{"cluster": "orders", "kind": "node-pool", "spec": {"node_group": "booted", "ami_family": "bottlerocket", "user_data": "key = '%s'"}}`, canary),
	}
	file := "[" + strings.Join(bodies, ",") + "]"
	paths := []string{
		"/v1/requests", "/v1/requests?state=previewed", "/v1/enablements", "/v1/enablements/" + handedOver.EnablementID, "/enablements/" + handedOver.EnablementID,
		"/v1/assessments", "/v1/clusters/" + w.cluster.ID + "/assessment", "/clusters/" + w.cluster.ID, "/fleet/findings", "/v1/audit?page_size=500",
	}
	for _, request := range append(decode[api.Batch](w.requester.post("/v1/batches", `{"preview": true, "requests": `+file+`}`)).Items, handedOver) {
		w.until(&request, "is planned", func() bool { return request.State != "planning" })
		contains(t, w.approver.readAll("/v1/requests/"+request.ID), canary)
		for _, below := range []string{"", "/evidence", "/facts"} {
			paths = append(paths, "/v1/requests/"+request.ID+below, "/requests/"+request.ID+below)
		}
		paths = append(paths, "/requests/new?from="+request.ID)
	}
	rollout := decode[api.Rollout](w.requester.post("/v1/rollouts", `{"kind": "karpenter", "selector": {"names": ["orders"]}, "patch": {"install": {`+values+`}}}`))
	paths = append(paths, "/v1/rollouts", "/v1/rollouts/"+rollout.ID, "/rollouts/"+rollout.ID)
	for _, role := range []string{"viewer", "auditor"} {
		reader := w.server.newUser(t, "a-"+role, role, "orders")
		for _, path := range paths {
			if read := reader.readAll(path); strings.Contains(read, canary) {
				t.Errorf("a %s reads a secret at %s: %.200s", role, path, read[max(0, strings.Index(read, canary)-100):])
			}
		}
		enablement := decode[api.Enablement](reader.get("/v1/enablements/" + handedOver.EnablementID))
		equal(t, "what is withheld", enablement.Withheld, []string{"/spec/install/values", "/outputs/charts"})
		lacks(t, asJSON(enablement.Outputs), "charts", "withheld")
	}

	comment := w.server.command(t, w.requester.token, file, "plan", "-f", "-", "-o", "markdown", "--full")
	contains(t, comment.out, "metadata.annotations.key: (withheld)")
	lacks(t, comment.out+comment.err+w.server.log.String()+asJSON(hook.events()), canary)
}

func TestSecretsAreEncryptedAndOutliveARotation(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, allowLoopback), noNodes: true})
	database := w.server.databaseURL
	hook := decode[api.IssuedWebhook](w.admin.post("/v1/webhooks", api.NewWebhook{Name: "log", URL: "http://127.0.0.1:1/" + canary}))
	access := api.ClusterUpdate{ExternalID: new(canary + "-id"), ProxyURL: new("http://proxy:" + canary + "@127.0.0.1:1")}
	decode[api.Cluster](w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, access))
	secrets := func() string {
		return asJSON(queryAll(t, database, pgx.RowTo[string], "SELECT concat(external_id, proxy_credentials, url, secret) FROM clusters, webhooks"))
	}
	lacks(t, dump(t, database), canary, *hook.Secret)

	const newKey = "another-another-another-another-another\n"
	withKeys := func(keys string, args ...string) result {
		if keys == "" {
			return runProgram(t, database, []string{"FITOUT_KEY_FILE="}, args...)
		}
		return runProgram(t, database, nil, append(args, "--key-file", savedAs(t, "keys", keys))...)
	}
	before := secrets()
	for _, keys := range []string{"", newKey} {
		contains(t, withKeys(keys, "serve", "--listen=127.0.0.1:0").exited(t, 1).err, "4 values", "Nothing was changed")
	}
	contains(t, withKeys(newKey, "secrets", "forget").exited(t, 0).out, "the url of the webhook log", "--yes")
	equal(t, "the secrets after the refusals", secrets(), before)

	withKeys(newKey+string(must(os.ReadFile(keyFile))(t)), "migrate").exited(t, 0)
	contains(t, withKeys(newKey, "doctor", "--skip-kubernetes").out, "The key opens them all", "can describe it")

	// The new key is lost, and the first server, which has only the old one, stands for a fresh start.
	runProgram(t, database, nil, "migrate").exited(t, 1)
	contains(t, runProgram(t, database, nil, "secrets", "forget", "--yes").exited(t, 0).out, "Cleared 4 values")
	runProgram(t, database, nil, "migrate").exited(t, 0)
	path := "/v1/webhooks/" + hook.Webhook.ID
	w.admin.send("PATCH", path, `{"enabled": true}`).refused(409, "conflict")
	decode[api.IssuedWebhook](w.admin.post(path+"/rotate", nil))
	equal(t, "the webhook", decode[api.Webhook](w.admin.send("PATCH", path, `{"enabled": true, "url": "http://127.0.0.1:1/new"}`)).Enabled, true)
	equal(t, "the proxy", text(decode[api.Cluster](w.admin.get("/v1/clusters/"+w.cluster.ID)).ProxyURL), "http://127.0.0.1:1")
	equal(t, "the cluster", decode[api.Cluster](w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, access)).HasExternalID, true)
	w.admin.command("audit", "verify").exited(t, 0)
}

func TestAServerWithNoKeyTakesNoSecret(t *testing.T) {
	t.Parallel()
	server := &fitout{databaseURL: migratedTemplate.NewDatabase(t), log: newLog(t)}
	server.serveWith(t, builtProgram, program(t, server.databaseURL, []string{"FITOUT_KEY_FILE="}).Env, "--config", savedAs(t, "config.yaml", allowLoopback))
	refusal := server.newUser(t, "admin", "admin", "platform").post("/v1/webhooks", api.NewWebhook{Name: "log", URL: "http://127.0.0.1:1/"}).refused(409, "conflict")
	contains(t, refusal.Detail, "--key-file")
}

func TestAPrivateDatabaseMakesItsKeyOnce(t *testing.T) {
	t.Parallel()
	server := startProgram(t, "", "--config", savedAs(t, "config.yaml", allowLoopback))
	decode[api.IssuedWebhook](server.newUser(t, "admin", "admin", "platform").post("/v1/webhooks", api.NewWebhook{Name: "log", URL: "http://127.0.0.1:1/"}))
	check(t, server.process.Process.Signal(os.Interrupt))
	check(t, server.process.Wait())

	key := filepath.Join(server.dataDir, "secrets.key")
	equal(t, "the key's mode", must(os.Stat(key))(t).Mode().Perm(), 0o600)
	check(t, os.Rename(key, key+".lost"))
	contains(t, runProgram(t, "", nil, "migrate", "--data-dir", server.dataDir).exited(t, 1).err, "Restore "+key)
	check(t, os.Link(key+".lost", key)) // It fails if a new one was made.
	server.launch(t)
}
