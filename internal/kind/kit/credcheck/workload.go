package credcheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// Workload is the pods of one controller, or a bare pod.
type Workload struct {
	// Name is such as "Deployment shop/web".
	Name string
	// Pod is one of them as it comes to EKS's webhook.
	Pod corev1.PodTemplateSpec
	// Nodes are those that its pods run on.
	Nodes []string
}

// Workloads groups pods by their controller. The newest pod stands for each, since it shows what other webhooks add to a
// template, such as a proxy. A controller without pods is judged by its template.
func Workloads(controllers []*kuberesource.RollingWorkload, pods []*corev1.Pod) []Workload {
	found := map[string]Workload{}
	for _, controller := range controllers {
		name := controller.Ref().String()
		found[name] = Workload{Name: name, Pod: controller.Spec.Template}
	}
	live := lo.Filter(pods, func(pod *corev1.Pod, _ int) bool { return pod.DeletionTimestamp == nil })
	slices.SortStableFunc(live, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, pod := range live {
		name, template := workloadName(pod), (*corev1.PodTemplateSpec)(nil)
		if i := slices.IndexFunc(controllers, func(controller *kuberesource.RollingWorkload) bool { return controller.Runs(pod) }); i >= 0 {
			name, template = controllers[i].Ref().String(), &controllers[i].Spec.Template
		}
		nodes := found[name].Nodes
		if pod.Spec.NodeName != "" {
			nodes = append(nodes, pod.Spec.NodeName)
		}
		found[name] = Workload{Name: name, Pod: kuberesource.BeforeInjection(pod, template), Nodes: nodes}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Workload) int { return strings.Compare(a.Name, b.Name) })
}

// workloadName names a pod's controller by its owner reference.
func workloadName(pod *corev1.Pod) string {
	kind, name := "Pod", pod.Name
	if owner := metav1.GetControllerOf(pod); owner != nil {
		kind, name = owner.Kind, owner.Name
	}
	if deployment, found := strings.CutSuffix(name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); found && kind == "ReplicaSet" {
		kind, name = "Deployment", deployment
	}
	return kind + " " + pod.Namespace + "/" + name
}

func (w Workload) containers() []corev1.Container {
	return slices.Concat(w.Pod.Spec.InitContainers, w.Pod.Spec.Containers)
}

// OnWindows tells whether the pods ask for Windows nodes.
func (w Workload) OnWindows() bool {
	spec := w.Pod.Spec
	if spec.OS != nil {
		return spec.OS.Name == corev1.Windows
	}
	return spec.NodeSelector[corev1.LabelOSStable] == "windows" || spec.NodeSelector["beta.kubernetes.io/os"] == "windows"
}

func (w Workload) onFargate() bool { return w.Pod.Labels["eks.amazonaws.com/fargate-profile"] != "" }
