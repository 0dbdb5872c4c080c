package kube

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// RoleAnnotationType is the type in a RoleAnnotation's key.
const RoleAnnotationType = "kube.role-annotation"

// IRSAAnnotation names a service account's role.
const IRSAAnnotation = "eks.amazonaws.com/role-arn"

// The usual ownership annotations would claim the whole service account, so the role's annotation has its own beside it.
const roleOwnerAnnotation = manifest.MarkPrefix + "role-arn-owner"

// roleOwnerRecord says who set the annotation, and to what, which tells a later edit by someone else.
type roleOwnerRecord struct {
	Owner   map[string]string `json:"owner"`
	RoleARN string            `json:"role_arn"`
}

func roleOwnerRecordOf(account *corev1.ServiceAccount) (record roleOwnerRecord) {
	_ = json.Unmarshal([]byte(account.Annotations[roleOwnerAnnotation]), &record) // One that does not parse is nobody's.
	return record
}

// RoleAnnotationOwner says whose a service account's IRSAAnnotation is.
func RoleAnnotationOwner(account *corev1.ServiceAccount) plan.Owner {
	return plan.OwnerOf(roleOwnerRecordOf(account).Owner)
}

// RoleAnnotation is the one annotation that gives a role to a service account by IRSA. The rest of the object is someone else's.
// A missing service account is made, and is never deleted, since that would end the tokens of its pods.
type RoleAnnotation struct {
	Kube                      *kube.Cluster
	Namespace, ServiceAccount string
	RoleARN                   string
	// Force takes the annotation back from someone who has changed it. It never takes over one that someone else set.
	Force bool
}

// Key implements plan.Resource.
func (a RoleAnnotation) Key() plan.Key {
	return plan.NewKey(RoleAnnotationType, a.Namespace+"/"+a.ServiceAccount)
}

func (a RoleAnnotation) ref() kube.Ref {
	return kube.Ref{Kind: kube.Kind("v1", "ServiceAccount"), Namespace: a.Namespace, Name: a.ServiceAccount}
}

// Effects implements plan.EffectDeclarer.
func (RoleAnnotation) Effects(plan.Step) plan.Effects { return plan.Effects{plan.WidensAccess} }

// Observe implements plan.Resource.
func (a RoleAnnotation) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := kube.Get[corev1.ServiceAccount](ctx, a.Kube, a.ref())
	if err != nil {
		return plan.Observation{}, err
	}
	record, _ := json.Marshal(roleOwnerRecord{Owner: claim.Owner.Tags(), RoleARN: a.RoleARN}) // Strings always encode.
	annotations := map[string]string{IRSAAnnotation: a.RoleARN, roleOwnerAnnotation: string(record)}
	seen := plan.Observation{Have: plan.Fields{}, Want: plan.Fields{IRSAAnnotation: a.RoleARN}}
	if live == nil {
		seen.Want["service_account"], seen.Writes = a.ServiceAccount, []plan.Write{a.create(annotations)}
		return seen, nil
	}

	role := live.Annotations[IRSAAnnotation]
	seen.Have.SetIfAny(IRSAAnnotation, role)
	seen.Exists, seen.Owner, seen.Foreign.Blocker = role != "", RoleAnnotationOwner(live), new(a.taken(live))
	switch manager, adopts := manifest.GitOpsManager(live), seen.Exists && claim.Adopts(seen.Owner); {
	case adopts && role != a.RoleARN:
		seen.Findings = plan.WouldLose(a.Key(), []string{"its role " + role}, "Give that role's name in role_name, to adopt it too.")
	case role == a.RoleARN && !adopts:
		return seen, nil
	case manager != "":
		seen.Findings = []plan.Finding{a.gitOpsBlocker(manager)}
		return seen, nil
	case role != "" && role != roleOwnerRecordOf(live).RoleARN && !a.Force && !adopts:
		seen.Findings = []plan.Finding{
			plan.Blocker("field_conflict", string(a.Key()), "Someone has changed the role of %s to %s.", a.ref(), role).
				WithRemedy("Undo that change, or set force_conflicts so that Fitout takes the annotation back."),
		}
	}
	seen.Writes = []plan.Write{a.patch(live, annotations)}
	return seen, nil
}

func (a RoleAnnotation) taken(live *corev1.ServiceAccount) plan.Finding {
	finding := plan.Blocker("identity_taken", string(a.Key()),
		"%s already has the role %s by IRSA, which is not this enablement's.", a.ref(), live.Annotations[IRSAAnnotation])
	if manager := manifest.GitOpsManager(live); manager != "" {
		return finding.WithRemedy("%s manages it. %s", manager, a.gitOpsBlocker(manager).Remedy)
	}
	return finding.WithRemedy("Have its owner take the annotation %s off, which leaves running pods their role, then replan. "+
		"Or set mode to pod_identity, which new pods get in its place. "+
		"To take that role over, give its role_name, and set `adopt: true` on the request.", IRSAAnnotation)
}

func (a RoleAnnotation) gitOpsBlocker(manager string) plan.Finding {
	finding := manifest.GitOpsBlocker(a.Key(), manager, a.ref().String(), fmt.Sprintf("give it the annotation `%s: %s`", IRSAAnnotation, a.RoleARN))
	return finding.WithRemedy("%s A pod that starts with the annotation before the role exists has no credentials: "+
		"to make the role first, request it with mode irsa and manage_kubernetes false.", finding.Remedy)
}

// ObserveRemoval implements plan.Removable.
func (a RoleAnnotation) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := kube.Get[corev1.ServiceAccount](ctx, a.Kube, a.ref())
	if live == nil {
		return plan.Observation{}, err
	}
	role, record := live.Annotations[IRSAAnnotation], roleOwnerRecordOf(live)
	seen := plan.Observation{Exists: role != "" || record.RoleARN != "", Owner: plan.OwnerOf(record.Owner), Have: plan.Fields{roleOwnerAnnotation: "set"}}
	gone := map[string]any{roleOwnerAnnotation: nil}
	if role == record.RoleARN { // A role that someone else has put there since is theirs.
		seen.Have[IRSAAnnotation], gone[IRSAAnnotation] = role, nil
	}
	switch manager := manifest.GitOpsManager(live); {
	case manager == "":
		seen.Writes = []plan.Write{a.patch(live, gone)}
	case role == record.RoleARN:
		seen.Findings = []plan.Finding{manifest.GitOpsBlocker(a.Key(), manager, a.ref().String(), "take the annotation "+IRSAAnnotation+" off")}
	default:
		seen.Keep = manager + " manages the service account"
	}
	return seen, nil
}

// create annotates in the same call, or a workload that waits for the service account could make a pod in between.
func (a RoleAnnotation) create(annotations map[string]string) plan.Write {
	return kube.Write("kubernetes:Create", a.ref().String(), func(ctx context.Context) error {
		client, err := a.Kube.Clientset(ctx)
		if err != nil {
			return err
		}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: a.ServiceAccount, Annotations: annotations}}
		if _, err := client.CoreV1().ServiceAccounts(a.Namespace).Create(ctx, account, metav1.CreateOptions{FieldManager: kube.FieldManager}); err != nil {
			return fmt.Errorf("creating %s: %w", a.ref(), err)
		}
		return nil
	})
}

// patch fails if the service account has changed since it was observed.
func (a RoleAnnotation) patch(live *corev1.ServiceAccount, annotations any) plan.Write {
	patch, _ := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": live.ResourceVersion, "annotations": annotations},
	}) // Strings always encode.
	return kube.Write("kubernetes:Patch", a.ref().String(), func(ctx context.Context) error {
		client, err := a.Kube.Clientset(ctx)
		if err != nil {
			return err
		}
		options := metav1.PatchOptions{FieldManager: kube.FieldManager}
		if _, err := client.CoreV1().ServiceAccounts(a.Namespace).Patch(ctx, a.ServiceAccount, types.MergePatchType, patch, options); err != nil {
			return fmt.Errorf("annotating %s: %w", a.ref(), err)
		}
		return nil
	})
}
