package drain

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// facts are all that a decision knows of the world.
type facts struct {
	*workload.Snapshot
	// groups are those of To.
	groups []group
	// alarm describes one that is in ALARM, if there is one.
	alarm string
	// stopping says that the run has been asked to stop.
	stopping bool
	now      time.Time
}

type group struct {
	name                   string
	exists, active         bool
	size, maxSize, subnets int
}

func readFacts(ctx context.Context, cluster *kube.Cluster, run plan.Run, s Settings) (found facts, err error) {
	found.stopping = run.Stopping()
	if found.alarm, err = cloudwatch.FirstInAlarm(ctx, cluster.Target(), s.Alarms); err != nil {
		return found, err
	}
	for _, name := range s.To {
		live, err := eks.ReadNodeGroup(ctx, cluster.Target(), name)
		if err != nil {
			return found, err
		}
		read := group{name: name, exists: live != nil}
		if read.exists {
			size, err := eks.DesiredSize(ctx, cluster.Target(), live)
			if err != nil {
				return found, err
			}
			read.subnets = len(live.Subnets)
			read.active, read.size, read.maxSize = live.Status == ekstypes.NodegroupStatusActive, int(size), int(aws.ToInt32(live.ScalingConfig.MaxSize))
		}
		found.groups = append(found.groups, read)
	}
	// The pods come last, so that they are as fresh as can be.
	found.Snapshot, err = workload.Read(ctx, cluster)
	found.now = time.Now()
	return found, err
}
