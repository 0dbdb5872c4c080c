package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// What EKS's pod identity webhook reads, and what it sets.
const (
	skipPodLabel             = "eks.amazonaws.com/skip-pod-identity-webhook"
	skipContainersAnnotation = "eks.amazonaws.com/skip-containers"

	roleVariable, webTokenVariable    = "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"
	agentVariable, agentTokenVariable = "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"
)

var agentURLs = []string{"http://169.254.170.23/v1/credentials", "http://[fd00:ec2::23]/v1/credentials"}

// IsSkipped tells whether a pod asks EKS to leave one of its containers alone.
func IsSkipped(pod corev1.PodTemplateSpec, container corev1.Container) bool {
	_, skipsAll := pod.Labels[skipPodLabel]
	// The webhook trims no spaces.
	return skipsAll || slices.Contains(strings.Split(pod.Annotations[skipContainersAnnotation], ","), container.Name)
}

// WhyNotInjected says why a container of a new pod would not get the credentials, if it would not.
// EKS sets a mode's two variables only where the container has neither, which is no loss if it has both as EKS would set them.
func (c PodCredentials) WhyNotInjected(pod corev1.PodTemplateSpec, container corev1.Container) string {
	source, token, wanted := agentVariable, agentTokenVariable, agentURLs
	if c.ByIRSA {
		source, token, wanted = roleVariable, webTokenVariable, []string{c.RoleARN}
	}
	ownSource, ownToken := variableOf(container, source), variableOf(container, token)
	_, skipsAll := pod.Labels[skipPodLabel]
	switch {
	case ownSource != nil && ownToken != nil && slices.Contains(wanted, ownSource.Value):
		return ""
	case skipsAll:
		return "its template has the label " + skipPodLabel
	case IsSkipped(pod, container):
		return "the annotation " + skipContainersAnnotation + " names " + container.Name
	case ownSource != nil:
		return "its template sets " + source + ", which EKS leaves as it is"
	case ownToken != nil:
		return "its template sets " + token + ", so EKS adds no " + source
	}
	return ""
}

// WhyNoneInjected is WhyNotInjected for a pod of which no container would get them.
func (c PodCredentials) WhyNoneInjected(pod corev1.PodTemplateSpec) (why string) {
	for _, container := range slices.Backward(pod.Spec.Containers) {
		why = c.WhyNotInjected(pod, container)
		if why == "" {
			break
		}
	}
	return why
}

// BeforeInjection is a pod without the variables that EKS gave it. The template that it was made from, if not nil, tells them
// from its own. Without one, a pair is EKS's if its token is where EKS mounts one.
func BeforeInjection(pod *corev1.Pod, template *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	pod = pod.DeepCopy()
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			container := &containers[i]
			for source, token := range map[string]string{roleVariable: webTokenVariable, agentVariable: agentTokenVariable} {
				file := variableOf(*container, token)
				isEKS := file != nil && variableOf(*container, source) != nil && strings.Contains(file.Value, "eks.amazonaws.com")
				if isEKS && !templateSets(template, container.Name, token) {
					container.Env = slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool {
						return variable.Name == source || variable.Name == token
					})
				}
			}
		}
	}
	return corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
}

func templateSets(template *corev1.PodTemplateSpec, containerName, variable string) bool {
	return template != nil && slices.ContainsFunc(slices.Concat(template.Spec.InitContainers, template.Spec.Containers), func(container corev1.Container) bool {
		return container.Name == containerName && variableOf(container, variable) != nil
	})
}

func variableOf(container corev1.Container, name string) *corev1.EnvVar {
	if i := slices.IndexFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == name }); i >= 0 {
		return &container.Env[i]
	}
	return nil
}
