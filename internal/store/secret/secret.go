// Package secret encrypts the values that Fitout has to store and read again, such as a webhook's URL, with keys from a file.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// Sealed is a value as it is stored: the id of its key, a colon, and its AES-256-GCM ciphertext in base64. The empty value stays empty.
type Sealed string

// Keys all open values, and the first seals them. The zero Keys has none.
type Keys []key

type key struct {
	id   string
	aead cipher.AEAD
}

// The errors of Seal and Open.
var (
	ErrNoKey    = errors.New("there is no key")
	ErrWrongKey = errors.New("it was encrypted with another key")
)

const shortestKey = 32

// Load reads a file that has a key on each line. Blank lines and those that start with # are left out.
func Load(path string) (Keys, error) {
	data, err := os.ReadFile(path)
	if failure, is := errors.AsType[*os.PathError](err); is { // Someone may have given the key itself for its path.
		return nil, fmt.Errorf("the file cannot be read: %w", failure.Err)
	}
	if data, err = input.AsUTF8(data); err != nil {
		return nil, err
	}
	var keys Keys
	for i, line := range regexp.MustCompile(`\r\n?|\n`).Split(string(data), -1) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if len(line) < shortestKey {
			return nil, fmt.Errorf("line %d is too short for a key; `openssl rand -base64 32` makes one", i+1)
		}
		derived, err := derive(line)
		if err != nil {
			return nil, fmt.Errorf("deriving the key of line %d: %w", i+1, err)
		}
		keys = append(keys, derived)
	}
	if len(keys) == 0 {
		return nil, errors.New("the file has no key; `openssl rand -base64 32` makes one")
	}
	return keys, nil
}

// derive lets a key be any random text, in base64 or hex alike.
func derive(text string) (key, error) {
	const idSize, keySize = 4, 32
	material, err := hkdf.Key(sha256.New, []byte(text), nil, "fitout secrets 1", idSize+keySize)
	if err != nil {
		return key{}, err
	}
	block, err := aes.NewCipher(material[idSize:])
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return key{id: hex.EncodeToString(material[:idSize]), aead: aead}, err
}

// Create writes a file with a new key, which is on the disk before anything is sealed with it. It overwrites none.
func Create(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, rand.Text()+rand.Text())
	return errors.Join(err, file.Sync(), file.Close())
}

// Seal encrypts a value.
func (k Keys) Seal(value string) (Sealed, error) {
	if value == "" {
		return "", nil
	} else if len(k) == 0 {
		return "", ErrNoKey
	}
	return Sealed(k[0].id + ":" + base64.StdEncoding.EncodeToString(k[0].aead.Seal(nil, nil, []byte(value), nil))), nil
}

// Open decrypts a value.
func (k Keys) Open(sealed Sealed) (string, error) {
	if sealed == "" {
		return "", nil
	} else if len(k) == 0 {
		return "", ErrNoKey
	}
	id, text, _ := strings.Cut(string(sealed), ":")
	ciphertext, _ := base64.StdEncoding.DecodeString(text) // What is damaged does not open.
	for _, key := range k {
		if value, err := key.aead.Open(nil, nil, ciphertext, nil); key.id == id && err == nil {
			return string(value), nil
		}
	}
	return "", ErrWrongKey
}

// IsCurrent tells whether a value is sealed with the first key.
func (k Keys) IsCurrent(sealed Sealed) bool {
	return len(k) > 0 && strings.HasPrefix(string(sealed), k[0].id+":")
}
