package adot

import (
	"context"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// removalFacts is what the removal rules know when they judge one record. What that record does not need stays empty.
type removalFacts struct {
	// addon is read where the enablement's own is to be deleted.
	addon    *ekstypes.Addon
	operator existingOperator
	// users are the objects, across the cluster, of the kinds that the operator or cert-manager serves.
	users []unstructured.Unstructured
	// operatorNotReady is read for a collector with a finalizer.
	operatorNotReady string
}

func deletionGuard(rules removalRules) plan.DeletionGuard {
	return func(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
		var f removalFacts
		var err error
		switch part := partOf(record.Key); {
		case part == partOperator:
			err = f.readOperatorUsers(ctx, rules, record.Key)
		case part == partCollector && !rules.waitsForOperator:
			err = f.readCollector(ctx, rules.b.Kube, record.Key)
		}
		if err != nil {
			return nil, err
		}
		return rules.checkDeletion(record, f), nil
	}
}

func keepRule(rules removalRules) plan.KeepRule {
	return func(ctx context.Context, record plan.Record) (string, error) {
		if why := rules.b.WhyHandedOver(record); why != "" {
			return why, nil
		}
		var f removalFacts
		var err error
		switch part := partOf(record.Key); {
		case part == partCertManager && !rules.usesCertManager:
			err = f.readCertManagerUsers(ctx, rules)
		case (part == partNamespace || part == partAddonRBAC) && !rules.wantsOperator:
			err = f.readRemainingOperator(ctx, rules)
		}
		if err != nil {
			return "", err
		}
		return rules.whyKept(record, f), nil
	}
}

func (f *removalFacts) readAddon(ctx context.Context, rules removalRules) (err error) {
	if rules.unwantedOperator() == addonKey {
		f.addon, err = eks.ReadAddon(ctx, rules.b.AWS, addonName)
	}
	return err
}

func (f *removalFacts) readOperatorUsers(ctx context.Context, rules removalRules, key plan.Key) error {
	err := f.readAddon(ctx, rules)
	if err != nil || !rules.stopsOperator(f.addon) || !rules.managesKubernetes() {
		return err
	}
	f.operator, err = readExistingOperator(ctx, rules.b.Kube)
	if err != nil || key == addonKey && kit.HasBlocker(f.operator.checkGitOps("delete it")) {
		return err
	}
	return f.readUsers(ctx, rules.b.Kube, "opentelemetry.io/", collectorKind, "Instrumentation")
}

func (f *removalFacts) readCollector(ctx context.Context, cluster *kube.Cluster, key plan.Key) error {
	collector, err := cluster.Get(ctx, objectRef(key))
	if collector == nil || len(collector.GetFinalizers()) == 0 {
		return err
	}
	f.operatorNotReady, err = operatorReady(cluster)(ctx)
	return err
}

func (f *removalFacts) readCertManagerUsers(ctx context.Context, rules removalRules) error {
	if err := f.readAddon(ctx, rules); err != nil {
		return err
	}
	return f.readUsers(ctx, rules.b.Kube, "cert-manager.io/", "Certificate", "Issuer", "ClusterIssuer")
}

func (f *removalFacts) readRemainingOperator(ctx context.Context, rules removalRules) error {
	err := f.readAddon(ctx, rules)
	if err != nil || rules.stopsOperator(f.addon) {
		return err
	}
	f.operator.deployments, err = readOperatorDeployments(ctx, rules.b.Kube)
	return err
}

func (f *removalFacts) readUsers(ctx context.Context, cluster *kube.Cluster, apiVersion string, kinds ...string) error {
	for _, name := range kinds {
		objects, err := cluster.List(ctx, kube.Kind(apiVersion, name), kube.Query{})
		if err != nil {
			return err
		}
		f.users = append(f.users, objects...)
	}
	return nil
}
