package drain

import (
	"time"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Reading the facts lists every pod of the cluster, and a soak can last a day. So the more pods there are, the less often a soak polls.
const (
	pollIntervalPerPod = 20 * time.Millisecond
	maxPollInterval    = 2 * time.Minute
)

// nextPoll is when a watch or a soak reads the cluster again. A restart in between stays in the pod's status, where that read finds it.
type nextPoll struct {
	At time.Time `json:"until"`
	// Waiting is what the step shows until then.
	Waiting string `json:"waiting"`
}

func pollInterval(snapshot *workload.Snapshot) time.Duration {
	var pods int
	for _, w := range snapshot.Workloads {
		pods += len(w.Pods)
	}
	return min(time.Duration(pods)*pollIntervalPerPod, maxPollInterval)
}

// waitUntilNextPoll says what a move waits for, or is empty when it has to read the cluster. A stop or a resume makes a poll due at once.
func waitUntilNextPoll(before plan.Progress, stopping bool, now time.Time) string {
	poll := memoIn(before).NextPoll
	if poll == nil || !now.Before(poll.At) || stopping || stage(before.Stage) == stageNone {
		return ""
	}
	return poll.Waiting
}
