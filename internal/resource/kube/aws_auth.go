package kube

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	mapRolesKey = "mapRoles"
	// ownersAnnotation maps the ARN of each role that Fitout has mapped to its ownership tags, in JSON.
	ownersAnnotation = manifest.MarkPrefix + "role-owners"
)

var awsAuthRef = kube.Ref{Kind: kube.Kind("v1", "ConfigMap"), Namespace: metav1.NamespaceSystem, Name: "aws-auth"}

// awsAuth is one version of the ConfigMap. A missing one is empty, and has no resource version.
type awsAuth struct {
	configMap *corev1.ConfigMap
	// roles is nil where unreadable says why.
	roles      *mapRoles
	unreadable error
}

func readAWSAuth(ctx context.Context, cluster *kube.Cluster) (awsAuth, error) {
	configMap, err := kube.Get[corev1.ConfigMap](ctx, cluster, awsAuthRef)
	if err != nil {
		return awsAuth{}, err
	}
	if configMap == nil {
		configMap = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: awsAuthRef.Namespace, Name: awsAuthRef.Name}}
	}
	auth := awsAuth{configMap: configMap}
	auth.roles, auth.unreadable = parseMapRoles(configMap.Data[mapRolesKey])
	return auth, nil
}

// owners takes an annotation that does not parse for none, which makes every entry someone else's.
func (a awsAuth) owners() map[string]map[string]string {
	var owners map[string]map[string]string
	if err := json.Unmarshal([]byte(a.configMap.Annotations[ownersAnnotation]), &owners); err != nil || owners == nil {
		return map[string]map[string]string{}
	}
	return owners
}

func (a awsAuth) ownerOf(roleARN string) plan.Owner { return plan.OwnerOf(a.owners()[roleARN]) }

// write sets mapRoles and a role's owner together, unless the ConfigMap has changed since it was read.
// The zero owner takes the role out of the annotation.
func (a awsAuth) write(cluster *kube.Cluster, roles, roleARN string, owner plan.Owner) plan.Write {
	edited := a.configMap.DeepCopy()
	if edited.Data == nil {
		edited.Data = map[string]string{}
	}
	edited.Data[mapRolesKey] = roles

	owners := a.owners()
	owners[roleARN] = owner.Tags()
	if owner == (plan.Owner{}) {
		delete(owners, roleARN)
	}
	delete(edited.Annotations, ownersAnnotation)
	if len(owners) > 0 {
		text, _ := json.Marshal(owners) // Strings always encode.
		metav1.SetMetaDataAnnotation(&edited.ObjectMeta, ownersAnnotation, string(text))
	}

	isNew := edited.ResourceVersion == ""
	operation := "kubernetes:Update"
	if isNew {
		operation = "kubernetes:Create"
	}
	return kube.Write(operation, awsAuthRef.String(), func(ctx context.Context) error {
		client, err := cluster.Clientset(ctx)
		if err != nil {
			return err
		}
		configMaps := client.CoreV1().ConfigMaps(edited.Namespace)
		if isNew {
			_, err = configMaps.Create(ctx, edited, metav1.CreateOptions{FieldManager: kube.FieldManager})
		} else {
			_, err = configMaps.Update(ctx, edited, metav1.UpdateOptions{FieldManager: kube.FieldManager})
		}
		if err != nil {
			return fmt.Errorf("writing aws-auth: %w", err)
		}
		return nil
	})
}
