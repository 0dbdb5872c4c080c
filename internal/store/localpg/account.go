package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// nobodyID is the usual id of the user and group "nobody".
const nobodyID = 65534

// account is who PostgreSQL runs as.
type account struct {
	name     string
	uid, gid int // of its files, as this process sees them
	attr     syscall.SysProcAttr
}

// chooseAccount returns the current user, unless that is root, which PostgreSQL
// refuses. Then it returns the first stand-in that works.
func chooseAccount(ctx context.Context, paths layout, postgres string) (account, error) {
	if os.Geteuid() != 0 {
		return account{name: "the current user", uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	var reasons []error
	for _, candidate := range standInsForRoot(paths) {
		err := candidate.probe(ctx, postgres, paths.dir)
		if err == nil {
			return candidate, nil
		}
		if ctx.Err() != nil {
			return account{}, ctx.Err()
		}
		reasons = append(reasons, err)
	}
	if len(reasons) == 0 {
		reasons = append(reasons, errors.New(`there is no user "postgres" or "nobody"`))
	}
	return account{}, fmt.Errorf("PostgreSQL refuses root, and no other account will do "+
		"(run as an ordinary user, choose a directory that others may enter, or set FITOUT_DATABASE_URL):\n%w",
		errors.Join(reasons...))
}

// standInsForRoot lists the accounts to try, best first.
func standInsForRoot(paths layout) []account {
	var accounts []account
	// Data stays with its owner where it can, so that one run under sudo does not take it away.
	var stat syscall.Stat_t
	if err := syscall.Stat(paths.data(), &stat); err == nil && stat.Uid != 0 {
		accounts = append(accounts, userAccount(fmt.Sprintf("the data's owner (uid %d)", stat.Uid), stat.Uid, stat.Gid))
	}
	// initdb insists on an id that has a name, even in a namespace.
	namedID := nobodyID
	for _, name := range []string{"postgres", "nobody"} {
		if found, ok := lookUpAccount(name); ok {
			accounts = append(accounts, found)
			namedID = found.uid
		}
	}
	if namespaced, ok := namespaceAccount(namedID); ok {
		accounts = append(accounts, namespaced)
	}
	return accounts
}

func lookUpAccount(name string) (account, bool) {
	found, err := user.Lookup(name)
	if err != nil {
		return account{}, false
	}
	// On macOS the ids of nobody are negative, and wrap around.
	uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
	return userAccount("user "+name, uint32(uid), uint32(gid)), uidErr == nil && gidErr == nil && uid != 0
}

func userAccount(name string, uid, gid uint32) account {
	attr := syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: gid}}
	return account{name: name, uid: int(uid), gid: int(gid), attr: attr}
}

// probe tries the account out, since permission bits do not tell of ACLs,
// mount options or security modules.
func (a account) probe(ctx context.Context, postgres, dir string) error {
	cmd := a.command(ctx, postgres, "--version")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot run %s: %w", a.name, postgres, withOutput(err, output))
	}
	cmd = a.command(ctx, postgres, "--version")
	cmd.Dir = dir
	if err := cmd.Run(); err != nil {
		// A failure to enter the directory is reported against the program's path.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return fmt.Errorf("%s cannot enter %s: %w", a.name, dir, err)
	}
	return nil
}

// command prepares to run a program as the account. It passes on little of the
// environment, which holds cloud credentials and perhaps another server's PG settings.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.SysProcAttr = &a.attr
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// own gives dir and all in it to the account. It looks at every file each time,
// which also completes a handover that was interrupted.
func (a account) own(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	// The root keeps a symbolic link from leading the walk out of dir.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("give %s to %s: %w", dir, a.name, err)
	}
	defer func() { _ = root.Close() }()

	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = a.ownEntry(root, path, entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // A killed initdb's child may still be tidying up.
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("give %s to %s: %w", dir, a.name, err)
	}
	return nil
}

func (a account) ownEntry(root *os.Root, path string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) == a.uid {
		return nil
	}
	return root.Lchown(path, a.uid, a.gid)
}
