package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"wend": func() { os.Exit(Main(os.Args[1:])) }})
}

// runScripts runs the scenarios in testdata/script/<dir>. Setup may be nil.
// Scripts gain "status N COMMAND...", which asserts an exact exit status.
func runScripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/script/" + dir,
		Setup: setup,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"status": assertStatus},
	})
}

func assertStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Check(fmt.Errorf("exit status %d, want %s", got, args[0]))
	}
}

func TestRootScripts(t *testing.T) { runScripts(t, "root", nil) }
