// Command manpages writes wend's manual pages and shell completions into a
// folder, for a release to pack.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/wend/wend/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	for _, cmd := range append(root.Commands(), root) {
		cmd.Long = markdown(cmd)
	}
	err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "wend", Manual: "wend manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "wend.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_wend")),
		root.GenFishCompletionFile(filepath.Join(completions, "wend.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "wend.ps1")),
	)
	if err != nil {
		log.Fatal(err)
	}
}

// markdown returns a command's help as the Markdown that cobra takes it for, so
// that indented tables keep their shape and "<URL:…>" is not dropped as a tag.
func markdown(cmd *cobra.Command) string {
	var text strings.Builder
	inTable := false
	for line := range strings.Lines(cmd.Long) {
		indented := strings.HasPrefix(line, "  ")
		if indented != inTable {
			text.WriteString("\n")
		}
		inTable = indented
		if indented {
			text.WriteString("  " + line)
		} else {
			text.WriteString(strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`, "_", `\_`).Replace(line))
		}
	}
	return text.String()
}
