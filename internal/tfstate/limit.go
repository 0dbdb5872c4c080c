package tfstate

import (
	"fmt"
	"io"
	"io/fs"
)

// MaxBytes is the size of the largest state. Reading one takes several times that in memory.
const MaxBytes = 128 << 20

var errTooLarge = fmt.Errorf("it is over %d MiB, which is the most that Fitout reads; "+
	"cut it down to the modules to import, as docs/reference/terraform.md shows", MaxBytes>>20)

// ReadFrom is Read within MaxBytes. It refuses a larger file unread, and a stream as soon as it passes the limit.
func ReadFrom(source io.Reader) (Import, error) {
	if file, isFile := source.(fs.File); isFile {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			return Import{}, errTooLarge
		}
	}
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return Import{}, fmt.Errorf("reading the state: %w", err)
	}
	if len(data) > MaxBytes {
		return Import{}, errTooLarge
	}
	return Read(data)
}
