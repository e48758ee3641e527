package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func eachFlag(visit func(cmd *cobra.Command, f *pflag.Flag)) {
	for _, cmd := range Commands().Commands() {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { visit(cmd, f) })
	}
}

func printed(t *testing.T, args ...string) string {
	var out bytes.Buffer
	if status := (&app{stdout: &out, stderr: &out}).run(t.Context(), args...); status != exitDone {
		t.Fatalf("%q exits %d: %s", args, status, &out)
	}
	return out.String()
}

func TestFlagsComeInShortNamedGroups(t *testing.T) {
	for _, cmd := range Commands().Commands() {
		sections := flagSections(cmd)
		for _, s := range sections {
			if len(s.flags) > 20 || s.title == "Flags" && len(sections) > 2 {
				t.Errorf("%s has %d flags under %q, such as --%s; see flagGroups", cmd.Name(), len(s.flags), s.title, s.flags[0].Name)
			}
		}
		for name := range strings.FieldsSeq(everydayFlags(cmd.Name())) {
			if cmd.Flags().Lookup(name) == nil {
				t.Errorf("%s has no --%s", cmd.Name(), name)
			}
		}
	}
}

func TestEveryFlagIsInTheHelpTheManualAndTheCompletions(t *testing.T) {
	var manual []byte
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	if help := printed(t, "check", "--help"); !strings.Contains(help, "--offline  ") {
		t.Errorf("a switch is not written by its name alone:\n%s", help)
	}
	eachFlag(func(cmd *cobra.Command, f *pflag.Flag) {
		named := regexp.MustCompile("--" + f.Name + "[^a-z-]")
		for place, text := range map[string]string{
			"help": printed(t, cmd.Name(), "--help"), "manual": string(manual), "completions": printed(t, cobra.ShellCompRequestCmd, cmd.Name(), "--"),
		} {
			if !named.MatchString(text) {
				t.Errorf("%s --%s is not in the %s", cmd.Name(), f.Name, place)
			}
		}
	})
}

func TestEveryFlagWorksInTheSettingsFile(t *testing.T) {
	samples := []string{"true", "7", `"a=b"`, `"https://a.test/=b"`, `"A: b"`, `"a.test=A: b"`, `"403"`, `"https://a.test/"`, `"path=/a"`, `"{host}"`, `"csv"`, `"none"`}
	eachFlag(func(cmd *cobra.Command, f *pflag.Flag) {
		var err error
		for _, value := range append([]string{fmt.Sprintf("%q", strings.Split(f.Value.Type(), "|")[0])}, samples...) {
			if err = applyConfig(fmt.Appendf(nil, "[%s]\n%s = %s", cmd.Name(), f.Name, value), cmd, map[string]*cobra.Command{cmd.Name(): cmd}); err == nil {
				break
			}
		}
		if err != nil || !f.Changed {
			t.Errorf("%s --%s cannot be set in the file: %v", cmd.Name(), f.Name, err)
		}
	})
}
