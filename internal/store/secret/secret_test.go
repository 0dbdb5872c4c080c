package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const first, second = "q83vEjRWeJq83vEjRWeJq83vEjRWeJq83vEjRWeJq80=", "0123456789abcdef0123456789abcdef"

func load(t *testing.T, content string) (Keys, error) {
	path := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestAKeyFileAsPeopleSaveIt(t *testing.T) {
	keys, _ := load(t, first)
	sealed, err := keys.Seal("hunter2")
	if again, _ := keys.Seal("hunter2"); err != nil || again == sealed || strings.Contains(string(sealed), "hunter2") {
		t.Fatalf("it is sealed as %s and %s, with %v", sealed, again, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + "\r\n")
	for content, want := range map[string]string{
		first + "\n": "hunter2", "\ufeff " + first + " \r\n\r\n": "hunter2", utf16: "hunter2", "# New\n" + second + "\n# Old\n" + first: "hunter2",
		second + "\r" + first + "\r": "hunter2", second: "another key", "": "has no key", "# None\n": "has no key", first + "\nshort": "line 2 is too short",
	} {
		keys, err := load(t, content)
		var value string
		if err == nil {
			value, err = keys.Open(sealed)
		}
		if !strings.Contains(fmt.Sprint(value, err), want) {
			t.Errorf("%q gives %q and %v, want %s", content, value, err, want)
		}
	}
	if _, err := keys.Open(sealed[:len(sealed)-4] + "AAAA"); !errors.Is(err, ErrWrongKey) {
		t.Errorf("a damaged value gives %v", err)
	}
	if _, err := Load(first); strings.Contains(fmt.Sprint(err), first) {
		t.Errorf("a key that is given as a path is repeated: %v", err)
	}
}
