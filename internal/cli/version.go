package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker, for a release or an image. Any other build has the version that Go derives from git.
var release string

// buildInfo is the program's version, and how it was built.
type buildInfo struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func currentBuild() buildInfo {
	this := buildInfo{Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		this.Version = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				this.Commit = setting.Value
			}
		}
	}
	this.Version = cmp.Or(release, this.Version, "unknown")
	return this
}

func version() string { return currentBuild().Version }

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return show(a, currentBuild(), func(p *printer, b buildInfo) {
				p.line(0, plain, "fitout %s (commit %s, %s, %s)", b.Version, cmp.Or(b.Commit, "unknown"), b.Go, b.Platform)
			})
		},
	}
}
