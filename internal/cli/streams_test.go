package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestInterruptWhileInputIsSilent(t *testing.T) {
	for _, command := range []string{"check -", "links -", "url -f -", "get --message - cid:part"} {
		ctx, interrupt := context.WithCancel(t.Context())
		silent := readerFunc(func([]byte) (int, error) {
			interrupt()
			<-t.Context().Done()
			return 0, io.EOF
		})
		a := &app{stdin: silent, stdout: io.Discard, stderr: io.Discard}
		if status := a.run(ctx, strings.Fields(command)...); status != exitInterrupted {
			t.Errorf("wend %s: status %d", command, status)
		}
	}
}

func TestInterruptedCheckSaysSo(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stderr strings.Builder
	a := &app{stdout: io.Discard, stderr: &stderr}
	if status := a.run(ctx, "check", t.TempDir()); status != exitInterrupted || !strings.Contains(stderr.String(), "interrupted, with no report") {
		t.Errorf("status %d with %q", status, &stderr)
	}
}

// A closed pipe ends the process at its first write, with no cleaning up.
func TestCheckRemovesScratchBeforeWriting(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	writes := 0
	a := &app{stdin: strings.NewReader("[a](gone.md)"), stderr: io.Discard, stdout: writerFunc(func(p []byte) (int, error) {
		writes++
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%v is still there", left)
		}
		return len(p), nil
	})}
	if status := a.run(t.Context(), "check", "-"); status != exitNo || writes == 0 {
		t.Errorf("status %d after %d writes", status, writes)
	}
}

func TestReplaceFileInSharedMemory(t *testing.T) {
	dir, err := os.MkdirTemp("/dev/shm", "wend-") //nolint:usetesting // The test needs a folder under /dev.
	if err != nil {
		t.Skip(err)
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "report")
	for _, text := range []string{"old", "new"} {
		if err := replaceFile(name, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(name); string(got) != "new" {
		t.Errorf("the file holds %q", got)
	}
}
