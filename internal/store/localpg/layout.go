package localpg

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// layout names the files under a server's directory. PostgreSQL's account owns
// only home, so it cannot replace the files that root writes beside it.
type layout struct{ dir string }

func (l layout) home() string     { return filepath.Join(l.dir, "postgres") }
func (l layout) data() string     { return filepath.Join(l.home(), "data") }
func (l layout) pidFile() string  { return filepath.Join(l.data(), "postmaster.pid") }
func (l layout) lockFile() string { return filepath.Join(l.dir, "postgres.lock") }
func (l layout) logFile() string  { return filepath.Join(l.dir, "postgres.log") }
func (l layout) urlFile() string  { return filepath.Join(l.dir, "postgres.url") }

// makeLayout creates what is missing of dir, and resolves it to its one true path.
func makeLayout(dir string) (layout, error) {
	if dir == "" {
		return layout{}, errors.New("no directory given")
	}
	if !filepath.IsAbs(dir) {
		// filepath.Abs trusts $PWD, and so misreads ".." below a symbolic link.
		workingDir, err := syscall.Getwd()
		if err != nil {
			return layout{}, fmt.Errorf("find the working directory: %w", err)
		}
		dir = filepath.Join(workingDir, dir)
	}
	if strings.ContainsAny(dir, "\r\n") {
		return layout{}, errors.New("PostgreSQL cannot use a path with a line break")
	}
	mode := os.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711 // PostgreSQL's account has to pass through.
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return layout{}, fmt.Errorf("create the directory: %w", err)
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return layout{}, fmt.Errorf("resolve the directory: %w", err)
	}
	paths := layout{dir: dir}
	if err := os.MkdirAll(paths.home(), 0o700); err != nil {
		return layout{}, fmt.Errorf("create the directory: %w", err)
	}
	return paths, nil
}

// uniqueName derives a name that no other directory has: neither a copy of this
// one, nor one at the same path in another container.
func (l layout) uniqueName() (string, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(l.home(), &stat); err != nil {
		return "", fmt.Errorf("inspect %s: %w", l.home(), err)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", stat.Dev, stat.Ino, l.home()))
	return fmt.Sprintf("fitout-%x", sum[:8]), nil
}
