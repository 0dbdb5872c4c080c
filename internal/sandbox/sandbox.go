// Package sandbox is a local AWS: one loopback endpoint in front of moto and an EKS written here, whose
// clusters have real Kubernetes control planes.
// It logs every call and injects the faults that a test asks for. docs/contribute/sandbox.md is its manual.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/cloudwatch"
	"github.com/fitout-eks/fitout/internal/sandbox/eks"
	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// The account and region that Env points a client at.
const (
	DefaultAccount = "123456789012"
	DefaultRegion  = "us-west-2"
)

const chartsPath = "/_sandbox/charts"

// Options configure a Sandbox.
type Options struct {
	// Dir holds the logs, moto's scripts and the clusters' data. The default is a temporary directory, which Close removes.
	Dir string
	// Latency is added to every call to AWS or to a cluster.
	Latency time.Duration
	// Port is the endpoint's, on loopback. The default is any that is free.
	Port uint16
}

// Sandbox is a running sandbox. Its methods are safe for concurrent use.
type Sandbox struct {
	url     string
	latency time.Duration
	tempDir string

	moto     *moto.Server
	eks      *eks.Service
	alarms   cloudwatch.Service
	clusters *kube.Host
	sessions sessions
	calls    callLog
	faults   faultSet

	server    *http.Server
	stop      context.CancelFunc
	closeOnce sync.Once
}

// Start returns a sandbox that is ready for calls. The context bounds only the start: Close ends the sandbox.
func Start(ctx context.Context, o Options) (_ *Sandbox, err error) {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Sandbox{latency: o.Latency, stop: stop}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()

	if o.Dir == "" {
		s.tempDir, err = os.MkdirTemp("", "fitout-sandbox-")
		o.Dir = s.tempDir
	} else {
		err = os.MkdirAll(o.Dir, 0o750)
	}
	if err != nil {
		return nil, fmt.Errorf("create the sandbox's directory: %w", err)
	}
	if s.moto, err = moto.Start(ctx, o.Dir, wire.Scope{Account: DefaultAccount, Region: DefaultRegion}); err != nil {
		return nil, err
	}
	if s.clusters, err = kube.NewHost(ctx, filepath.Join(o.Dir, "clusters"), kubernetesFront{s, running}); err != nil {
		return nil, err
	}
	s.faults.changed = s.clusters.Wake
	s.eks = eks.New(s.moto, s.clusters)

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", o.Port))
	if err != nil {
		return nil, fmt.Errorf("listen on loopback: %w", err)
	}
	s.url = "http://" + listener.Addr().String()

	s.server = &http.Server{Handler: s.handler(running), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // It returns only when Close closes the listener.
	return s, nil
}

// Close stops the sandbox and drops any call that it holds. All state is lost.
func (s *Sandbox) Close() (err error) {
	s.closeOnce.Do(func() {
		s.stop()
		if s.server != nil {
			err = s.server.Close()
		}
		if s.clusters != nil {
			err = errors.Join(err, s.clusters.Close())
		}
		if s.moto != nil {
			s.moto.Stop()
		}
		if s.tempDir != "" {
			err = errors.Join(err, os.RemoveAll(s.tempDir))
		}
	})
	return err
}

// Done is closed when the sandbox can serve no more: it was closed, or moto has died.
func (s *Sandbox) Done() <-chan struct{} { return s.moto.Exited() }

// URL returns the endpoint of every service.
func (s *Sandbox) URL() string { return s.url }

// ChartRepository returns the URL of a Helm repository with stand-ins for the charts that Fitout installs.
func (s *Sandbox) ChartRepository() string { return s.url + chartsPath }

// Env returns the KEY=VALUE settings that point an AWS client at the default account, and Fitout at the charts.
func (s *Sandbox) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.url,
		"AWS_ACCESS_KEY_ID=sandbox",
		"AWS_SECRET_ACCESS_KEY=" + defaultSecret,
		"AWS_REGION=" + DefaultRegion,
		"AWS_DEFAULT_REGION=" + DefaultRegion, // boto3 reads only this one.
		"AWS_EC2_METADATA_DISABLED=true",
		"FITOUT_CHART_REPOSITORY=" + s.ChartRepository(),
	}
}
