//go:build unix

package render

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// guardScript waits for its input to end, as that does however wend ends. It then
// kills the process group that it was told of, and removes the folder. A browser
// that is still starting ends by itself, once its pipe closes.
const guardScript = `trap '' HUP INT TERM; read -r group; read -r _
if [ -n "$group" ]; then kill -s KILL -- "-$group"; else sleep 1; fi
for _ in 1 2 3; do rm -rf -- "$1" && break; sleep 1; done`

// limitScript gives each process at most 3 GiB of data, which also bounds the
// buffers that a script keeps outside its heap.
const limitScript = `ulimit -d 3145728 2>/dev/null; exec "$@"`

// maxSocketFolder keeps the path of the browser's socket under the system's limit.
const maxSocketFolder = 50

// A guard is a small process that lets no part of a browser outlive wend.
type guard struct {
	folder string
	shell  *exec.Cmd
	input  io.WriteCloser
}

func newGuard(folder string) (*guard, error) {
	shell := exec.Command("/bin/sh", "-c", guardScript, "wend-guard", folder)
	shell.Env, shell.SysProcAttr = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{folder, shell, input}, shell.Start()
}

// confine gives the browser a process group of its own, and keeps its files in the folder.
func (g *guard) confine(cmd *exec.Cmd) {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", limitScript, "sh"}, cmd.Args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	temporary := g.folder
	if len(temporary) > maxSocketFolder {
		temporary = "/tmp"
	}
	cmd.Env = append(os.Environ(), "TMPDIR="+temporary, "XDG_CONFIG_HOME="+g.folder, "XDG_CACHE_HOME="+g.folder, "XDG_DATA_HOME="+g.folder)
}

func (g *guard) watch(browser *os.Process) { fmt.Fprintln(g.input, browser.Pid) }

// finish returns once the processes and the folder are gone.
func (g *guard) finish() {
	g.input.Close()
	_ = g.shell.Wait() // there is nothing more to try
}
