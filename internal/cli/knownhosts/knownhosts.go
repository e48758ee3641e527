// Package knownhosts pins each Gemini server's key on first use. The package of
// the same name in x/crypto/ssh does not serve: it holds SSH keys, with no expiry.
//
// The file has a line for each server: its host and port, the SHA-256 of its
// public key, and when its certificate expires. Lines are appended, so processes
// can share it, and a server's last line counts.
package knownhosts

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wend/wend/internal/text/textenc"
)

// A Pin is what is remembered of a certificate.
type Pin struct {
	Key     string
	Expires time.Time // zero if the file does not say
}

// PinOf returns a certificate's pin, whose Key outlasts a renewal with the same key.
func PinOf(cert *x509.Certificate) Pin {
	return Pin{fmt.Sprintf("sha256:%x", sha256.Sum256(cert.RawSubjectPublicKeyInfo)), cert.NotAfter}
}

// Find returns a host's pin, or the zero Pin. The file need not exist.
func Find(path, host string) (Pin, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Pin{}, err
	}
	var pin Pin
	for line := range strings.Lines(string(textenc.Decode(content))) {
		if fields := strings.Fields(line); len(fields) >= 2 && fields[0] == host {
			pin.Key = fields[1]
			pin.Expires, _ = time.Parse(time.RFC3339, fields[len(fields)-1])
		}
	}
	return pin, nil
}

// Add records a host's pin, and makes the file and its folder if need be.
func Add(path, host string, pin Pin) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	line := fmt.Sprintf("%s %s %s\n", host, pin.Key, pin.Expires.UTC().Format(time.RFC3339))
	// An editor may have changed the encoding, or dropped the last line's ending.
	content, _ := os.ReadFile(path)
	text := bytes.ReplaceAll(textenc.Decode(content), []byte{0}, nil) // Zero bytes would be mistaken for UTF-16.
	if !bytes.Equal(text, content) {
		if err := replace(path, text); err != nil {
			return err
		}
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// replace rewrites a file atomically, so that a crash loses no pin.
func replace(path string, content []byte) error {
	temporary := path + "." + rand.Text()
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, content, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
