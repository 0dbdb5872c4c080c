package localpg

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const (
	maxLogSize  = 16 << 20
	logTailSize = 2 << 10
)

// serverLog is the log file, opened for one launch. It is a file and not a pipe
// so that the server can still write to it after this process has died.
type serverLog struct {
	*os.File
	start int64 // where this launch's lines begin
}

// openLog opens the log for appending, first setting a large one aside.
func openLog(path string) (serverLog, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogSize {
		if err := os.Rename(path, path+".old"); err != nil {
			return serverLog{}, fmt.Errorf("rotate the log: %w", err)
		}
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return serverLog{}, fmt.Errorf("open the log: %w", err)
	}
	start, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		_ = file.Close()
		return serverLog{}, fmt.Errorf("open the log: %w", err)
	}
	return serverLog{File: file, start: start}, nil
}

// tail returns the end of what this launch has logged, as far as it can be read.
func (l serverLog) tail() []byte {
	info, err := l.Stat()
	if err != nil {
		return nil
	}
	tail := make([]byte, logTailSize)
	n, _ := l.ReadAt(tail, max(l.start, info.Size()-logTailSize))
	return tail[:n]
}

// withOutput adds what a program said, if anything, to the error that it ended with.
func withOutput(err error, output []byte) error {
	if output = bytes.TrimSpace(output); len(output) == 0 {
		return err
	}
	return fmt.Errorf("%w:\n%s", err, output)
}
