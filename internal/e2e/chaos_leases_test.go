package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

// The call log alone cannot tell a replica that writes on after a freeze from one that has rightly been given the run's next pass.
// So PostgreSQL notes whose connection takes each lease, and whose records each intent to write. The fence has no part in it.
const keepJournal = `
	CREATE TABLE chaos_journal (
		id bigint GENERATED ALWAYS AS IDENTITY, at timestamptz DEFAULT clock_timestamp(), replica text DEFAULT current_setting('application_name'),
		request text, act text, operation text DEFAULT '');
	CREATE FUNCTION note_lease() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO chaos_journal (request, act) VALUES (NEW.id, CASE WHEN NEW.held THEN 'takes' ELSE 'frees' END);
		RETURN NULL;
	END $$;
	CREATE FUNCTION note_intent() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO chaos_journal (request, act, operation) SELECT request_id, 'intends', NEW.operation FROM plans WHERE id = NEW.plan_id;
		RETURN NULL;
	END $$;
	CREATE TRIGGER note_lease AFTER UPDATE ON requests FOR EACH ROW WHEN (OLD.held <> NEW.held) EXECUTE FUNCTION note_lease();
	CREATE TRIGGER note_intent AFTER INSERT ON writes FOR EACH ROW EXECUTE FUNCTION note_intent()`

type journalAct string

const (
	takesLease   journalAct = "takes"
	freesLease   journalAct = "frees"
	intendsWrite journalAct = "intends"
)

// journalEntry is a committed act. Those of one request were made under its cluster's lock, so their order is true.
type journalEntry struct {
	At               time.Time
	Replica, Request string
	Act              journalAct
	Operation        string
}

func (c *chaos) journal() []journalEntry {
	conn := must(pgx.Connect(c.ctx, c.database.url))(c.t)
	defer func() { _ = conn.Close(c.ctx) }()
	rows := must(conn.Query(c.ctx, "SELECT at, replica, request, act, operation FROM chaos_journal ORDER BY id"))(c.t)
	return must(pgx.CollectRows(rows, pgx.RowToStructByPos[journalEntry]))(c.t)
}

// holderAfter is the replica that holds the request's lease at the end of a journal, if one does.
func holderAfter(journal []journalEntry, request string) string {
	for _, entry := range slices.Backward(journal) {
		switch {
		case entry.Request != request:
		case entry.Act == takesLease:
			return entry.Replica
		case entry.Act == freesLease:
			return ""
		}
	}
	return ""
}

// unleasedWrites takes a write to start when its intent is committed. One that started under the lease may land after it.
func (e chaosEvidence) unleasedWrites() (violations []string) {
	type write struct{ replica, request, operation string }
	started := map[write]int{}
	for i, entry := range e.Journal {
		if entry.Act != intendsWrite {
			continue
		}
		if holder := holderAfter(e.Journal[:i], entry.Request); holder != entry.Replica {
			violations = append(violations, fmt.Sprintf("%s started %s for %s at %s, when the lease was with %q",
				entry.Replica, entry.Operation, entry.Request, entry.At.Format(time.StampMilli), holder))
			continue
		}
		started[write{entry.Replica, entry.Request, entry.Operation}]++
	}
	for _, call := range e.writes() {
		if call.Service == sandbox.Kubernetes { // Such a call does not name its replica.
			continue
		}
		made := write{call.App, requestOf(call), call.Service + ":" + call.Operation}
		if started[made]--; started[made] < 0 {
			violations = append(violations, "no intent under a lease accounts for "+describeCall(call))
		}
	}
	return violations
}

// landedLate is true of a write that a woken replica sent without the lease. unleasedWrites and unauditedWrites judge it.
func (e chaosEvidence) landedLate(call sandbox.Call) bool {
	woken := slices.ContainsFunc(e.Strikes, func(s strike) bool { return s.Kind.freezes() && s.Replica == call.App && s.At.Before(call.Time) })
	if !woken {
		return false
	}
	before := slices.DeleteFunc(slices.Clone(e.Journal), func(entry journalEntry) bool { return entry.At.After(call.Time) })
	return holderAfter(before, requestOf(call)) != call.App
}

// forgeWokenWrite has the first replica that was frozen start a write beside a successor.
func forgeWokenWrite(e *chaosEvidence) {
	s := e.Strikes[slices.IndexFunc(e.Strikes, func(s strike) bool { return s.Kind.freezes() })]
	e.Journal = append(e.Journal,
		journalEntry{Replica: "successor", Request: s.Request, Act: takesLease},
		journalEntry{Replica: s.Replica, Request: s.Request, Act: intendsWrite, Operation: "iam:TagRole"})
}

// A run seldom meets these cases, so they are written out. Each act of a story is a second after the one before.
func TestChaosTellsAWokenReplicasWritesApart(t *testing.T) {
	const takeover = "b frees, b takes, b intends, b writes"
	for name, want := range map[string]struct {
		story            string
		violations, late int
	}{
		"in flight at the freeze":   {"a takes, a intends, a writes, a freezes, " + takeover, 0, 0},
		"intended before it":        {"a takes, a intends, a freezes, " + takeover + ", a writes", 0, 1},
		"under a new lease":         {"a takes, a freezes, " + takeover + ", b frees, a takes, a intends, a writes", 0, 0},
		"started beside the next":   {"a takes, a freezes, " + takeover + ", a intends, a writes", 2, 1},
		"started with nobody on it": {"a takes, a freezes, b frees, a intends", 1, 0},
		"sent a second time":        {"a takes, a intends, a writes, a freezes, " + takeover + ", a writes", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var e chaosEvidence
			for second, line := range strings.Split(want.story, ", ") {
				at := time.Unix(int64(second), 0)
				switch replica, act, _ := strings.Cut(line, " "); act {
				case "freezes":
					e.Strikes = append(e.Strikes, strike{Kind: freeze, Replica: replica, Request: "req", At: at})
				case "writes":
					e.Calls = append(e.Calls, sandbox.Call{Service: "iam", Operation: "TagRole", Write: true, Session: "fitout-req", App: replica, Time: at})
				default:
					e.Journal = append(e.Journal, journalEntry{at, replica, "req", journalAct(act), "iam:TagRole"})
				}
			}
			equal(t, "the violations", len(e.unleasedWrites()), want.violations)
			equal(t, "the late landings", len(lo.Filter(e.Calls, func(call sandbox.Call, _ int) bool { return e.landedLate(call) })), want.late)
		})
	}
}
