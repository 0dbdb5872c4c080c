//go:build !linux

package localpg

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func namespaceAccount(int) (account, bool) { return account{}, false }

// signalOnParentDeath does nothing here; the next start ends the orphan.
func signalOnParentDeath(*exec.Cmd, syscall.Signal) {}

// commandLines returns the arguments of every process, by id. As ps joins them
// with spaces, only those of a postgres program are split again.
func commandLines(ctx context.Context) (map[int][]string, error) {
	output, err := exec.CommandContext(ctx, "ps", "-axww", "-o", "pid=", "-o", "command=").Output()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	lines := map[int][]string{}
	for line := range strings.Lines(string(output)) {
		id, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		pid, err := strconv.Atoi(id)
		if err != nil {
			continue
		}
		command = strings.TrimSpace(command)
		lines[pid] = []string{command}
		if dir, args, ok := strings.Cut(command, "/postgres -"); ok {
			lines[pid] = append([]string{dir + "/postgres"}, strings.Fields("-"+args)...)
		}
	}
	return lines, nil
}
