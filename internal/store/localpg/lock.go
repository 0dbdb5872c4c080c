package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// ErrRunning means that another live process runs PostgreSQL under the directory.
var ErrRunning = errors.New("another server is using the directory")

// lockTimeout covers a holder that has been killed and is not quite gone, and
// the brief hold of isLocked.
const lockTimeout = 500 * time.Millisecond

// acquireLock holds the directory until the file is closed or this process dies.
func acquireLock(ctx context.Context, paths layout) (*os.File, error) {
	file, err := os.OpenFile(paths.lockFile(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the lock: %w", err)
	}
	if err := waitForLock(ctx, file); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func waitForLock(ctx context.Context, file *os.File) error {
	for deadline := time.Now().Add(lockTimeout); time.Now().Before(deadline); {
		if got, err := tryLock(file, syscall.LOCK_EX); got || err != nil {
			return err
		}
		if err := pause(ctx, pollInterval); err != nil {
			return err
		}
	}
	return ErrRunning
}

// isLocked reports whether a live process holds the directory.
func isLocked(paths layout) (bool, error) {
	file, err := os.Open(paths.lockFile())
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	got, err := tryLock(file, syscall.LOCK_SH)
	return !got, err
}

func tryLock(file *os.File, how int) (bool, error) {
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	return true, nil
}
