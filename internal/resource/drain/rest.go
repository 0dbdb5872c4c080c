package drain

import (
	"context"
	"time"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
)

// A look lists every pod of the cluster, and a soak can last a day. So the more pods there are, the rarer its looks.
const (
	restPerPod  = 20 * time.Millisecond
	longestRest = 2 * time.Minute
)

// rest is a time without looks. A restart in it stays in the pod's status, for the next look to find.
type rest struct {
	Until   time.Time `json:"until"`
	Waiting string    `json:"waiting"`
}

func restAfter(read *workload.Snapshot) time.Duration {
	var pods int
	for _, w := range read.Workloads {
		pods += len(w.Pods)
	}
	return min(time.Duration(pods)*restPerPod, longestRest)
}

// resting says what the move waits for, or is empty when a look is due. An alarm, a stop or a resume ends a rest at once.
func (m Move) resting(ctx context.Context) (waiting string, err error) {
	current := plan.ReadMemo[memo](m.Run, m.Key()).Rest
	if current == nil || !time.Now().Before(current.Until) || m.Run.Stopping() || m.Run.Progress(m.Key()).Stage == "" {
		return "", nil
	}
	if ringing, err := cloudwatch.FirstRinging(ctx, m.Kube.Target(), m.Alarms); err != nil || ringing != "" {
		return "", err
	}
	return current.Waiting, nil
}
