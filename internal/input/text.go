package input

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// IsText tells whether a string from outside a body can be stored.
func IsText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// AsUTF8 decodes a file or a body, which is UTF-8 unless its byte-order mark says UTF-16. It refuses a result that is not text.
func AsUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	// U+FFFD stands for what could not be decoded, except in valid UTF-8, where someone wrote it.
	wasUTF8 := utf8.Valid(data)
	if bad := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError && !wasUTF8 }); bad >= 0 {
		return nil, LineError{lineAt(text, bad), "it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8"}
	}
	return text, nil
}

// lineAt is the line, from 1, that holds an offset.
func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
