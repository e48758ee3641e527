package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/wend/wend/internal/cli"
	"github.com/wend/wend/internal/testkit/testenv"
)

// blocks returns the fenced blocks of one language, by the name of their page.
func blocks(t *testing.T, language string) map[string][]string {
	root := testenv.Root(t)
	top, _ := filepath.Glob(filepath.Join(root, "*.md"))
	docs, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	fence := regexp.MustCompile("(?ms)^```" + language + "\r?\n(.*?)^```")
	found := map[string][]string{}
	for _, path := range append(top, docs...) {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range fence.FindAllStringSubmatch(string(page), -1) {
			found[filepath.Base(path)] = append(found[filepath.Base(path)], m[1])
		}
	}
	if len(found) == 0 {
		t.Fatalf("the docs have no %s block", language)
	}
	return found
}

// varying matches the times and dates in a command's output.
var varying = regexp.MustCompile(`\b[\d.]+ (ms|s|seconds?)\b|\d{4}-\d\d-\d\d[ T][\d:.]+`)

// Each page's console blocks are run in order, in a folder that has the examples.
func TestConsoleBlocksShowWhatHappens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the docs are written for a Unix shell")
	}
	for page, sessions := range blocks(t, "console") {
		t.Run(page, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testenv.Root(t), "examples"))); err != nil {
				t.Fatal(err)
			}
			for _, step := range strings.Split("\n"+strings.Join(sessions, ""), "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				if strings.HasPrefix(command, "sqlite3") {
					testenv.Program(t, "sqlite3")
				}
				sh := exec.CommandContext(t.Context(), "sh", "-c", command)
				sh.Dir = dir
				out, _ := sh.CombinedOutput() // a failure shows in the output
				got := varying.ReplaceAllString(string(out), "TIME")
				if strings.TrimSpace(got) != varying.ReplaceAllString(strings.TrimSpace(shown), "TIME") {
					t.Errorf("$ %s\n%s\nThe docs show:\n%s", command, out, shown)
				}
			}
		})
	}
}

var (
	wendCommand = regexp.MustCompile(`(?m)(?:^|[ /])wend ((?:'[^'\n]*'|"[^"\n]*"|[^|&;<>#'"\n])+)`)
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

// The other examples name hosts that do not exist, so they are only parsed.
func TestExamplesUseRealCommandsAndFlags(t *testing.T) {
	examples := blocks(t, "sh")
	for _, cmd := range append(cli.Commands().Commands(), cli.Commands()) {
		if cmd.Example == "" {
			t.Errorf("%s --help has no example", cmd.CommandPath())
		}
		examples[cmd.CommandPath()] = []string{cmd.Example}
	}
	for place, texts := range examples {
		text := strings.ReplaceAll(strings.Join(texts, "\n"), "\\\n", "")
		for _, m := range wendCommand.FindAllStringSubmatch(text, -1) {
			words := shellWord.FindAllString(m[1], -1)
			for i := range words {
				words[i] = strings.Trim(words[i], `'"`)
			}
			cmd, args, err := cli.Commands().Find(words)
			if err == nil {
				cmd.InitDefaultVersionFlag()
				err = cmd.ParseFlags(args)
			}
			if err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: wend %s: %v", place, m[1], err)
			}
		}
	}
}

func TestSettingsFilesAreAccepted(t *testing.T) {
	for page, files := range blocks(t, "toml") {
		for _, content := range files {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "wend.toml"), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
			check := exec.CommandContext(t.Context(), "wend", "check", "--offline", "-")
			check.Dir, check.Stdin = dir, strings.NewReader("https://example.org/\n")
			if out, err := check.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", page, err, out)
			}
		}
	}
}

func TestDocsHaveNoBrokenLinks(t *testing.T) {
	check := exec.CommandContext(t.Context(), "wend", "check", "--offline", "README.md", "CONTRIBUTING.md", "docs")
	check.Dir = testenv.Root(t)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
