// Package testservers starts servers for tests: real ones, replays of recorded
// ones, and mocks. Each listens on a free port of 127.0.0.1, returns its
// "host:port", and stops when the test ends. A test is skipped if it needs a
// program that is not installed.
package testservers

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Tree returns a new folder that every user may read, filled by [Write].
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := os.MkdirTemp("", "wend")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(root) })
	must(t, os.Chmod(root, 0o755))
	Write(t, root, files)
	return root
}

// Write adds files to a folder. A name that ends in "/" is a directory, content
// that starts with "-> " is a symbolic link, and with "#!" a program.
func Write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		target, isLink := strings.CutPrefix(content, "-> ")
		switch {
		case strings.HasSuffix(name, "/"):
			must(t, os.MkdirAll(path, 0o755))
		case isLink:
			must(t, os.Symlink(target, path))
		case strings.HasPrefix(content, "#!"):
			must(t, os.WriteFile(path, []byte(content), 0o755))
		default:
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// A Certificate is self-signed, for localhost and 127.0.0.1.
type Certificate struct {
	File   string      // the certificate and its key, as PEM
	Server *tls.Config // presents it
	Client *tls.Config // trusts it
}

// NewCertificate makes a certificate.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})...)
	return Certificate{
		File:   filepath.Join(Tree(t, map[string]string{"cert.pem": string(text)}), "cert.pem"),
		Server: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}},
		Client: &tls.Config{RootCAs: roots},
	}
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

// Mock calls handle for each connection, and closes the connection when handle
// returns or the test ends.
func Mock(t testing.TB, handle func(net.Conn)) string {
	t.Helper()
	listener := listen(t)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { conn.Close() })()
				handle(conn)
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		stop()
		running.Wait()
	})
	return listener.Addr().String()
}

// inetd runs a program for each connection, with the socket as its standard
// input and output. argv is given the port.
func inetd(t testing.TB, env []string, argv func(port string) []string) string {
	t.Helper()
	return Mock(t, func(conn net.Conn) {
		socket, err := conn.(*net.TCPConn).File()
		if err != nil {
			t.Error(err)
			return
		}
		defer socket.Close()
		// Fd makes the socket block, as these programs expect.
		socket.Fd()
		args := argv(port(conn.LocalAddr().String()))
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Stdin = socket
		cmd.Stdout = socket
		cmd.Env = append(os.Environ(), env...)
		if err := cmd.Start(); err != nil {
			if t.Context().Err() == nil {
				t.Error(err)
			}
			return
		}
		// The connection ends when the program closes it.
		socket.Close()
		conn.Close()
		_ = cmd.Wait() // these programs fail whenever a client hangs up
	})
}

// daemon runs a program that listens by itself, and waits until it does. argv
// is given a free port.
func daemon(t testing.TB, argv func(port string) []string) string {
	t.Helper()
	var output bytes.Buffer
	address := testenv.FreeAddress(t)
	args := argv(port(address))
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.WaitDelay = 100 * time.Millisecond
	must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	if !awaitPort(t, address, exited) {
		t.Fatalf("the server does not start:\n%s", &output)
	}
	return address
}

// awaitPort returns false if the program exits before the port answers.
func awaitPort(t testing.TB, address string, exited <-chan struct{}) bool {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		select {
		case <-exited:
			return false
		case <-time.After(20 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return true
		}
	}
	t.Fatalf("no server listens on %s", address)
	return false
}

func port(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
