package controlplane

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/util/version"
)

// The minor versions of Kubernetes that the programs can emulate. The newest is their own.
const (
	oldestMinor = 31
	newestMinor = 34
)

// emulation is the minor version that the programs behave as.
type emulation uint

// emulationOf returns the nearest to a version such as "1.33".
func emulationOf(kubernetes string) emulation {
	return emulation(min(max(version.MustParseMajorMinor(kubernetes).Minor(), oldestMinor), newestMinor))
}

func (e emulation) flag() string { return fmt.Sprintf("--emulated-version=1.%d", e) }

// apiServerFlags also turn on the beta APIs that EKS serves. The other programs do without those features: even as 1.33
// the scheduler would wait for resource.k8s.io/v1.
func (e emulation) apiServerFlags() []string {
	flags := []string{e.flag(), "--runtime-config=storage.k8s.io/v1beta1/volumeattributesclasses=true"}
	if e == 31 {
		flags = append(flags, "--runtime-config=flowcontrol.apiserver.k8s.io/v1beta3=true")
	}
	if e >= 33 {
		flags = append(flags, "--runtime-config=resource.k8s.io/v1beta1=true", "--feature-gates=DynamicResourceAllocation=true")
	}
	return append(flags, "--feature-gates=VolumeAttributesClass=true")
}

// SwitchVersion replaces the programs with those of another version, on the same data. As on EKS, the old API server
// serves until the new one is ready. It calls swapped at that moment, before the old one stops.
func (c *ControlPlane) SwitchVersion(ctx context.Context, kubernetes string, swapped func()) error {
	next := emulationOf(kubernetes)
	if next == c.emulation {
		swapped()
		return nil
	}
	old := c.processes
	if err := c.startAPIServer(ctx, next); err != nil {
		return err
	}
	c.processes = c.processes[len(old):]
	swapped()
	stopAll(old)
	return c.startControllers(ctx)
}

// toAPIServer sends each request to the API server of the moment, whose port changes with the version.
type toAPIServer struct {
	plane *ControlPlane
	next  http.RoundTripper
}

func (t toAPIServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if address := *t.plane.address.Load(); r.URL.Host != address {
		r = r.Clone(r.Context())
		r.URL.Host = address
	}
	return t.next.RoundTrip(r)
}

// WrappedRoundTripper lets client-go find the transport's connections.
func (t toAPIServer) WrappedRoundTripper() http.RoundTripper { return t.next }
