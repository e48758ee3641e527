//go:build !unix

package render

import (
	"os"
	"os/exec"
	"time"
)

// A guard removes the browser's folder. The browser itself ends when its pipe
// closes, as that does however wend ends.
type guard struct{ folder string }

func newGuard(folder string) (*guard, error) { return &guard{folder}, nil }

func (*guard) confine(*exec.Cmd) {}

func (*guard) watch(*os.Process) {}

// finish waits for the browser's last processes to let go of their files.
func (g *guard) finish() {
	for tries := 0; os.RemoveAll(g.folder) != nil && tries < 50; tries++ {
		time.Sleep(100 * time.Millisecond)
	}
}
