package localpg

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	databaseName = "fitout"
	superuser    = "fitout"

	// The port only names the socket file; nothing listens on TCP.
	port       = "5432"
	socketName = ".s.PGSQL." + port

	// maxSocketPath is the limit on macOS. On Linux it is 107 bytes.
	maxSocketPath = 103
	// spareSocketParent is not TMPDIR, which can itself be long or private.
	spareSocketParent = "/tmp"
)

// plainPath matches what needs no quoting. PostgreSQL and pgx both read a
// socket directory as a list, and pgx has no way to escape its commas.
var plainPath = regexp.MustCompile(`^[A-Za-z0-9/._-]+$`)

// ErrNotRunning means that no server is ready under the directory.
var ErrNotRunning = errors.New("no server is running there")

// URL returns the connection string of the server that another process runs
// under dir, or [ErrNotRunning].
func URL(dir string) (string, error) {
	address, err := readAddress(layout{dir: dir})
	if errors.Is(err, os.ErrNotExist) {
		err = ErrNotRunning
	}
	if err != nil {
		return "", fmt.Errorf("find PostgreSQL under %s: %w", dir, err)
	}
	return address, nil
}

func readAddress(paths layout) (string, error) {
	locked, err := isLocked(paths)
	if err != nil {
		return "", err
	}
	if !locked {
		return "", ErrNotRunning
	}
	address, err := os.ReadFile(paths.urlFile())
	return strings.TrimSpace(string(address)), err
}

func (i *instance) url(database string) string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable", superuser, database, i.socketDir, port)
}

// makeSocketDir keeps the socket beside the data where the path allows it, and
// otherwise in a new private directory.
func (i *instance) makeSocketDir() (string, error) {
	if plainPath.MatchString(i.home()) && len(filepath.Join(i.home(), socketName)) <= maxSocketPath {
		return i.home(), nil
	}
	// The random suffix keeps other users from taking the name first.
	prefix := i.name + "-"
	removeAllWithPrefix(spareSocketParent, prefix)
	dir, err := os.MkdirTemp(spareSocketParent, prefix)
	if err == nil {
		err = i.account.own(dir)
	}
	if err != nil {
		return "", fmt.Errorf("create a directory for the socket: %w", err)
	}
	return dir, nil
}

// publishAddress lets [URL] find the server. The rename hides a half-written file.
func (i *instance) publishAddress() error {
	draft := i.urlFile() + ".new"
	err := os.WriteFile(draft, []byte(i.url(databaseName)+"\n"), 0o600)
	if err == nil {
		err = os.Rename(draft, i.urlFile())
	}
	if err != nil {
		return fmt.Errorf("record the address: %w", err)
	}
	return nil
}

func (i *instance) removeAddress() error {
	err := removeIfPresent(i.urlFile())
	if i.socketDir != i.home() {
		err = errors.Join(err, os.RemoveAll(i.socketDir))
	}
	return err
}

// removeAllWithPrefix clears away what killed runs left in dir. Nothing depends
// on it, since each run picks a new name, so whatever resists is left for the next.
func removeAllWithPrefix(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
