package audit

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/store"
)

// The text is the example of docs/reference/audit.md. Stored chains depend on it.
func TestHashVersion1(t *testing.T) {
	const text = "1:1,6:global,1:2,3:abc,16:1772355600000000,13:token.created,8:operator,10:(operator),0:,0:,0:,0:,4:role,5:admin,4:team,7:größe,"
	event := store.AuditEvent{
		HashVersion: 1, Chain: "global", Sequence: 2, PreviousHash: "abc", Time: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC),
		Type: "token.created", ActorID: "operator", ActorName: "(operator)", Details: store.StringMap{"team": "größe", "role": "admin"},
	}
	if got, want := Hash(event), fmt.Sprintf("%x", sha256.Sum256([]byte(text))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
