package localpg

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/fitout-eks/fitout/internal/tools"
)

// programs is one installation of PostgreSQL.
type programs struct {
	initdb   string
	postgres string
	major    string
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPrograms looks for initdb and takes the postgres beside it: one found
// separately on PATH may belong to another version.
func findPrograms(ctx context.Context) (programs, error) {
	initdb, err := tools.Find("initdb")
	if err != nil {
		if initdb = newestDebianInitdb(); initdb == "" {
			return programs{}, fmt.Errorf("a private database needs PostgreSQL's programs, and FITOUT_DATABASE_URL names no other: %w", err)
		}
	}
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return programs{}, fmt.Errorf("resolve initdb: %w", err)
	}
	postgres := filepath.Join(filepath.Dir(initdb), "postgres")
	output, err := exec.CommandContext(ctx, postgres, "--version").CombinedOutput()
	if err != nil {
		return programs{}, fmt.Errorf("ask %s for its version: %w", postgres, withOutput(err, output))
	}
	match := majorVersion.FindSubmatch(output)
	if match == nil {
		return programs{}, fmt.Errorf("%s is not PostgreSQL: its version is %q", postgres, output)
	}
	return programs{initdb: initdb, postgres: postgres, major: string(match[1])}, nil
}

// newestDebianInitdb looks where Debian and Ubuntu install, which is not on PATH.
func newestDebianInitdb() string {
	paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // The pattern is well formed.
	newest, newestMajor := "", 0
	for _, path := range paths {
		major, err := strconv.Atoi(filepath.Base(filepath.Dir(filepath.Dir(path))))
		if err == nil && major > newestMajor {
			newest, newestMajor = path, major
		}
	}
	return newest
}
