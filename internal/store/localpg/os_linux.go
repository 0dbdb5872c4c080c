package localpg

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// namespaceAccount is root seen as id from within a user namespace: it holds no
// capability, and still owns root's files.
func namespaceAccount(id int) (account, bool) {
	return account{
		name: "root in a user namespace",
		gid:  os.Getegid(),
		attr: syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: 0, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getegid(), Size: 1}},
		},
	}, true
}

func signalOnParentDeath(cmd *exec.Cmd, signal syscall.Signal) {
	cmd.SysProcAttr.Pdeathsig = signal
}

// commandLines returns the arguments of every live process, by id. A zombie has none.
func commandLines(context.Context) (map[int][]string, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	lines := map[int][]string{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if raw, err := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); err == nil && len(raw) > 0 {
			lines[pid] = strings.Split(string(raw), "\x00")
		}
	}
	return lines, nil
}
