package planner

import (
	"context"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// vitals are one look at a cluster's health. What could not be read is empty.
type vitals struct {
	at          time.Time
	cluster     *ekstypes.Cluster
	updates     eks.ClusterUpdates
	alarms      []cloudwatch.Alarm
	addons      []*ekstypes.Addon
	nodes       workload.NodeSet
	workloads   []*workload.Workload
	apiServices []*apiService
	unread      []failedRead
}

type apiService struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type failedRead struct {
	what string
	err  error
}

// readVitals goes on past a read that fails, so that an alarm still halts an upgrade whose cluster is out of reach.
func (g Gate) readVitals(ctx context.Context, live *ekstypes.Cluster) vitals {
	in, v := g.Input, vitals{at: time.Now(), cluster: live}
	type part struct {
		what string
		read func() error
	}
	parts := []part{
		{"the alarms", func() (err error) { v.alarms, err = cloudwatch.ReadAlarms(ctx, in.AWS, g.Alarms); return err }},
		{"the cluster's updates", func() (err error) {
			v.updates, err = eks.ReadClusterUpdates(ctx, in.AWS, g.Since.Updates...)
			return err
		}},
		{"the add-ons", func() (err error) { v.addons, err = eks.ReadClusterAddons(ctx, in.AWS); return err }},
		{"the nodes and workloads", func() error {
			snapshot, err := workload.Read(ctx, in.Kube)
			if err == nil {
				v.nodes, v.workloads = snapshot.Nodes, snapshot.Workloads
			}
			return err
		}},
		{"the API services", func() (err error) {
			v.apiServices, err = kube.List[apiService](ctx, in.Kube, kube.Kind("apiregistration.k8s.io/v1", "APIService"), kube.Query{})
			return err
		}},
	}
	errs := make([]error, len(parts))
	_ = cloud.Each(parts, func(i int, each part) error { // Each keeps its own error.
		_, errs[i] = panics.Try(func() (any, error) { return nil, each.read() })
		return nil
	})
	for i, err := range errs {
		if err != nil {
			v.unread = append(v.unread, failedRead{parts[i].what, err})
		}
	}
	return v
}
