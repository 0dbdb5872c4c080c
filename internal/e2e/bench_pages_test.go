package e2e

import (
	"bufio"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"
)

// Each page is another person's, on one rollout of 100 clusters that awaits approval.
// The window is that in which every page is sent again once, even if nothing has changed.
func BenchmarkOpenPages(b *testing.B) {
	const window = 20 * time.Second
	w := newWorldWith(b, setting{server: startMeasured(b, ""), noNodes: true})
	w.addClusters(100)
	rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true`))
	var open int
	var updates atomic.Int64
	measure := func(pages int, everySecond func(second int)) float64 {
		for ; open < pages; open++ {
			person := w.server.newUser(b, fmt.Sprint("approver-", open), "approver", "orders")
			go countUpdates(person.openStream("/rollouts/"+rollout.ID+"/events"), &updates)
		}
		cpuBefore, updatesBefore := w.server.cpu(b), updates.Load()
		for second := range int(window / time.Second) {
			everySecond(second)
			time.Sleep(time.Second) // This is the time that is measured.
		}
		used := w.server.cpu(b) - cpuBefore
		eventually(b, "each page has had an update", func() bool { return updates.Load()-updatesBefore >= int64(pages) })
		return used.Seconds()
	}
	still := func(int) {}
	changing := func(second int) {
		w.server.sql(b, fmt.Sprintf("UPDATE requests SET state_detail = 'Change %d.' WHERE id = '%s'", second, rollout.Requests[0].ID))
	}
	for b.Loop() {
		few, fewChanging := measure(20, still), measure(20, changing)
		many, manyChanging := measure(200, still), measure(200, changing)
		report(b, map[string]float64{
			"20-pages-cpu-seconds": few, "200-pages-cpu-seconds": many, "times": many / few,
			"20-changing-cpu-seconds": fewChanging, "200-changing-cpu-seconds": manyChanging, "times-changing": manyChanging / fewChanging,
		})
	}
}

func countUpdates(stream io.Reader, updates *atomic.Int64) {
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		} else if line == "event: update\n" {
			updates.Add(1)
		}
	}
}
