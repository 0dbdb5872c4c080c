package e2e

import (
	"net/http"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

// issue makes a token in the team orders through the API.
func (u user) issue(name string, role api.Role) (_ user, id string) {
	u.t.Helper()
	issued := decode[api.IssuedToken](u.post("/v1/tokens", api.NewToken{Name: name, Role: role, Team: "orders"}))
	return user{u.t, u.server, issued.Secret}, issued.Token.ID
}

func (u user) works() bool { return u.get("/v1/clusters").status == http.StatusOK }

func holdersOf(tokens []api.Token) (names []string) {
	for _, token := range tokens {
		names = append(names, token.Principal.Name+" "+string(token.Kind))
	}
	return names
}

func TestRevokingEndsAllThatStemsFromIt(t *testing.T) {
	t.Parallel()
	admin := startServer(t).newUser(t, "admin", "admin", "platform")
	leaver, leaverID := admin.issue("leaver", "admin")
	spare, _ := leaver.issue("spare", "admin")
	grandchild, _ := spare.issue("bot", "approver")
	needed, neededID := leaver.issue("needed", "requester")
	session := newFormVisitor(leaver)
	session.signIn()
	fromSession, _ := session.commandLine().issue("from-a-session", "viewer")
	otherSession := newFormVisitor(grandchild)
	otherSession.signIn()

	preview := decode[api.Revocation](admin.post("/v1/revocations", api.NewRevocation{Token: &leaverID, Preview: new(true)})).Tokens
	equal(t, "what would end", holdersOf(preview), []string{"leaver api", "spare api", "bot api", "needed api", "leaver session", "leaver personal", "from-a-session api", "bot session"})
	equal(t, "the maker", preview[2].MadeBy.Name, "spare")
	equal(t, "whether a preview ends any", leaver.works() && grandchild.works(), true)
	spare.post("/v1/tokens/"+leaverID+"/take-over", nil).refused(409, "conflict")
	admin.command("token", "take-over", neededID).exited(t, 0)

	said := admin.command("token", "revoke", leaverID).exited(t, 0).out
	contains(t, said, "spare", "bot", "from-a-session")
	lacks(t, said, "needed")
	equal(t, "which still work", []bool{leaver.works(), spare.works(), grandchild.works(), fromSession.works(), needed.works()}, []bool{false, false, false, false, true})
	equal(t, "the answer to a session", otherSession.send("GET", "/", "").status, http.StatusUnauthorized)
	equal(t, "the revocations on record", len(admin.audit("type=token.revoked")), 7)
}

func TestRevokingAPersonReachesWhatTheirEndedTokensMade(t *testing.T) {
	t.Parallel()
	admin := startServer(t).newUser(t, "admin", "admin", "platform")
	first, firstID := admin.issue("leaver", "admin")
	second := admin.server.newUser(t, "Leaver", "admin", "platform")
	session := newFormVisitor(second)
	session.signIn()
	ofFirst, _ := first.issue("of-first", "requester")
	ofSession, _ := session.commandLine().issue("of-session", "requester")

	session.send("POST", "/sign-out", "")
	admin.server.sql(t, "UPDATE tokens SET expires_at = now() WHERE id = '"+firstID+"' OR kind = 'personal'")
	equal(t, "which work after expiry and signing out", []bool{first.works(), ofFirst.works(), ofSession.works()}, []bool{false, true, true})

	ofFirst.post("/v1/revocations", api.NewRevocation{Principal: new("leaver")}).refused(404, "not-found")
	admin.server.newUser(t, "leaver", "viewer", "orders").post("/v1/revocations", api.NewRevocation{Principal: new("leaver")}).refused(403, "forbidden")
	contains(t, admin.command("token", "revoke", "--principal", "LEAVER").exited(t, 0).out, "of-first", "of-session")
	equal(t, "which work after the revocation", []bool{second.works(), ofFirst.works(), ofSession.works()}, []bool{false, false, false})
}

func TestRotationReplacesASecretAndKeepsWhatStemsFromIt(t *testing.T) {
	t.Parallel()
	admin := startServer(t).newUser(t, "admin", "admin", "platform")
	deployer, id := admin.issue("deployer", "admin")
	child, childID := deployer.issue("child", "requester")
	rotate := func(by user, id string) user {
		return user{t, by.server, parse[api.IssuedToken](t, by.command("token", "rotate", id, "-o", "json").exited(t, 0)).Secret}
	}
	rotated := rotate(deployer, id)
	equal(t, "which work", []bool{deployer.works(), rotated.works(), child.works()}, []bool{false, true, true})
	child.post("/v1/tokens/"+childID+"/rotate", `{"expires_in": "366d"}`).refused(403, "forbidden")

	// Whoever is given a secret answers for it.
	other, otherID := admin.issue("other", "admin")
	child = rotate(other, childID)
	decode[api.Token](admin.post("/v1/tokens/"+id+"/revoke", nil))
	equal(t, "whether it outlives its maker", child.works(), true)
	equal(t, "what ends with its rotator", holdersOf(decode[api.Token](admin.post("/v1/tokens/"+otherID+"/revoke", nil)).AlsoRevoked), []string{"child api"})
}
