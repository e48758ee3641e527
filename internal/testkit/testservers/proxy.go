package testservers

import (
	"path/filepath"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

// Tinyproxy is an HTTP proxy for "ann", whose password is "s3cret".
func Tinyproxy(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "tinyproxy")
	dir := Tree(t, nil)
	return daemon(t, func(port string) []string {
		Write(t, dir, map[string]string{"conf": "Port " + port + "\nListen 127.0.0.1\nBasicAuth ann s3cret\nTimeout 30\nLogLevel Error\n"})
		return []string{program, "-d", "-c", filepath.Join(dir, "conf")}
	})
}
