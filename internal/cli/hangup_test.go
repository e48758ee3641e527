//go:build unix

package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
)

func TestHangup(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the tests run under nohup")
	}
	for script, want := range map[string]int{`exec wend check "$0"`: exitInterrupted, `trap '' HUP; exec wend check "$0"`: exitDone} {
		process := make(chan *os.Process, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				return
			}
			_ = (<-process).Signal(syscall.SIGHUP)
			if want == exitInterrupted {
				<-r.Context().Done()
			}
			_, _ = w.Write([]byte(`<html><a href="/">Home</a>`))
		}))
		scratch := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script, server.URL)
		cmd.Env = append(os.Environ(), "TMPDIR="+scratch)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		process <- cmd.Process
		_ = cmd.Wait() // its status is judged below
		server.Close()
		if left, _ := os.ReadDir(scratch); cmd.ProcessState.ExitCode() != want || len(left) > 0 {
			t.Errorf("%s: %v, leaving %v", script, cmd.ProcessState, left)
		}
	}
}
