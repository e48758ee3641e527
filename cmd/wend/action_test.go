package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

func TestTheGitHubActionsScript(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test links to a program, which Windows may not allow")
	}
	bash, script := testenv.Program(t, "bash"), filepath.Join(testenv.Root(t), ".github", "action", "check.sh")
	for name, c := range map[string]struct {
		args, fail                  string
		status                      int
		annotation, summary, output string
	}{
		"broken":    {`--offline "my docs"`, "true", 1, "::error file=my docs/a.md,line=1", "gone.md", "exit-code=1"},
		"tolerated": {"--offline\n'my docs'", "false", 0, "::error ", "gone.md", "exit-code=1"},
		"sound":     {"--offline good.md", "true", 0, "", "nothing broken", "exit-code=0"},
		"trouble":   {"--offline '$(touch ran)' `touch ran`", "false", 2, "", "", "exit-code=2"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, temp := t.TempDir(), t.TempDir()
			must(t, os.MkdirAll(filepath.Join(temp, "wend", "bin"), 0o755))
			must(t, os.Symlink(testenv.Program(t, "wend"), filepath.Join(temp, "wend", "bin", "wend")))
			must(t, os.Mkdir(filepath.Join(dir, "my docs"), 0o755))
			must(t, os.WriteFile(filepath.Join(dir, "my docs", "a.md"), []byte("[a](gone.md)\n"), 0o644))
			must(t, os.WriteFile(filepath.Join(dir, "good.md"), []byte("[a](good.md)\n"), 0o644))
			step := exec.CommandContext(t.Context(), bash, script)
			step.Dir = dir
			step.Env = append(os.Environ(), "WEND_ARGS="+c.args, "WEND_FAIL="+c.fail, "RUNNER_TEMP="+temp, "GITHUB_WORKSPACE="+dir,
				"GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))
			printed, _ := step.CombinedOutput()
			summary, _ := os.ReadFile(filepath.Join(temp, "summary"))
			output, _ := os.ReadFile(filepath.Join(temp, "output"))
			if step.ProcessState.ExitCode() != c.status || !strings.Contains(string(printed), c.annotation) ||
				!strings.Contains(strings.ToLower(string(summary)), c.summary) || !strings.Contains(string(output), c.output) {
				t.Errorf("it exits %d, and prints\n%s\nwith the summary\n%s\nand the outputs\n%s", step.ProcessState.ExitCode(), printed, summary, output)
			}
			if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
				t.Error("an argument was run as a command")
			}
			if _, err := os.Stat(filepath.Join(temp, "wend", "cache")); err != nil && c.status != 2 {
				t.Errorf("no cache is kept: %v", err)
			}
		})
	}
}
