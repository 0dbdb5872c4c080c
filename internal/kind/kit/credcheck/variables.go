package credcheck

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/plan"
)

// agent is where pods ask the Pod Identity agent, by plain HTTP.
func (f Facts) agent() netip.AddrPort {
	if f.IPv6 {
		return netip.MustParseAddrPort("[fd00:ec2::23]:80")
	}
	return netip.MustParseAddrPort("169.254.170.23:80")
}

func (f Facts) checkVariables(w Workload) (findings []plan.Finding) {
	for _, container := range w.containers() {
		if f.Credentials.WhyNotInjected(w.Pod, container) != "" {
			continue
		}
		env := environmentOf(container, f.ConfigMaps)
		findings = slices.Concat(findings, f.checkCredentialChain(w, container, env), f.checkProxy(w, container, env))
	}
	return findings
}

// checkCredentialChain finds credentials that come before the role in an SDK's default chain.
func (f Facts) checkCredentialChain(w Workload, container corev1.Container, env environment) []plan.Finding {
	keys := env.set("AWS_ACCESS_KEY_ID")
	if len(env.set("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY")) > 0 {
		keys = append(keys, env.set("AWS_ACCESS_KEY")...)
	}
	if len(keys) > 0 {
		return []plan.Finding{
			plan.Warning("static_keys", w.Name, "An SDK prefers %s to any role, and %s sets it.", keys[0], w.describe(container)).
				WithRemedy("Take the keys out once the pods have the role."),
		}
	}
	if earlier := env.set("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); len(earlier) > 0 && !f.Credentials.ByIRSA {
		return []plan.Finding{
			plan.Warning("other_credentials", w.Name, "An SDK prefers %s to Pod Identity, and %s sets it.", earlier[0], w.describe(container)).
				WithRemedy("Take it out of the pod template once the pods have the role."),
		}
	}
	profileHints := env.set("AWS_PROFILE", "AWS_SHARED_CREDENTIALS_FILE")
	for _, mount := range container.VolumeMounts {
		path := strings.TrimSuffix(mount.MountPath, "/")
		if strings.HasSuffix(path, "/.aws/credentials") || strings.HasSuffix(path, "/.aws") && isSecret(w, mount) {
			profileHints = append(profileHints, "a volume at "+mount.MountPath)
		}
	}
	if len(profileHints) == 0 {
		return nil
	}
	return []plan.Finding{
		plan.Warning("other_credentials", w.Name,
			"An SDK may prefer a profile's credentials to the role, and %s has %s.", w.describe(container), strings.Join(profileHints, " and ")).
			WithRemedy("If the profile holds credentials, take it out once the pods have the role."),
	}
}

func isSecret(w Workload, mount corev1.VolumeMount) bool {
	return slices.ContainsFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.Secret != nil })
}

// checkProxy finds a container that would send its requests for credentials to a proxy, which cannot reach the node's agent.
// Programs differ in which spelling of a variable they prefer, so each that is set has to do.
func (f Facts) checkProxy(w Workload, container corev1.Container, env environment) []plan.Finding {
	const code = "agent_behind_proxy"
	proxies := env.set("HTTP_PROXY", "http_proxy")
	if f.Credentials.ByIRSA || len(proxies) == 0 {
		return nil
	}
	address, containerName := f.agent().Addr().String(), w.describe(container)
	remedy := "Add " + address + " to NO_PROXY, and to no_proxy if that is set. Write it out: SDKs take no * within an address."
	if f.IPv6 {
		remedy = "Add both " + address + " and [" + address + "] to NO_PROXY, and to no_proxy if that is set."
	}
	undecided := plan.Skipped(w.Name, "that NO_PROXY has "+address+" in "+containerName,
		"it sets "+proxies[0]+", and takes variables from a Secret, or a ConfigMap that could not be read").
		WithRemedy("Without it the pods cannot reach the Pod Identity agent. %s", remedy)
	lacking := func(name string) plan.Finding {
		return plan.Warning(code, w.Name, "Requests for credentials would go to a proxy, and not to the Pod Identity agent: %s sets %s, and its %s lacks %s.",
			containerName, proxies[0], name, address).
			WithRemedy("%s", remedy)
	}

	exceptions := env.set("NO_PROXY", "no_proxy")
	switch {
	case len(exceptions) == 0 && env.incomplete:
		return []plan.Finding{undecided}
	case len(exceptions) == 0:
		return []plan.Finding{lacking("NO_PROXY")}
	}
	for _, name := range exceptions {
		switch list := env.variables[name]; {
		case bypassesProxy(list.text, f.agent()):
		case list.hidden:
			return []plan.Finding{undecided}
		case f.IPv6 && strings.Contains(list.text, "["+address+"]"):
			return []plan.Finding{
				plan.Info(code, w.Name, "In %s, %s has the Pod Identity agent's address only in brackets, which the SDK for Go does not match.",
					containerName, name).WithRemedy("%s", remedy),
			}
		default:
			return []plan.Finding{lacking(name)}
		}
	}
	return nil
}

// bypassesProxy reads a NO_PROXY as the SDK for Go does, which asks for credentials through the proxy. Some others never do.
func bypassesProxy(list string, target netip.AddrPort) bool {
	config := httpproxy.Config{HTTPProxy: "http://proxy.invalid", NoProxy: list}
	proxy, err := config.ProxyFunc()(&url.URL{Scheme: "http", Host: target.String()})
	return err == nil && proxy == nil
}
