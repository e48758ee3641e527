package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is a heading in a command's help, and the names of the flags under it.
type flagGroup struct{ title, names string }

// everydayFlags returns the flags that a command's help lists first. A command that has
// few flags needs no groups, and has none of these.
func everydayFlags(command string) string {
	return map[string]string{
		"crawl": "db scope max-pages max-depth exclude sitemap cookies render warc refresh json",
		"check": "offline changed format output exclude accept cookies render annotate strict",
		"fix":   "write interactive offline wayback changed exclude",
		"map":   "output open since graph from refresh db",
		"get":   "output remote-name continue include quiet",
		"links": "json base type",
	}[command]
}

// flagGroups sorts all other flags. One that a command lacks is passed over.
func flagGroups() []flagGroup {
	return []flagGroup{
		{"Report flags", "format output all strict accept annotate wayback baseline changed cache cache-age db"},
		{"Flags for files and folders", "generator root remap no-gitignore type documents"},
		{"Flags for other sources", "from message news-server ftp-tls"},
		{"Flags for what is crawled", "scope include exclude schemes external offline sitemap nofollow query drop-param no-prune order"},
		{"Flags for logging in", "cookies no-cookies user header host-header netrc-file no-netrc allow-actions"},
		{"JavaScript flags", "render browser"},
		{"Archive flags", "warc warc-size max-download"},
		{"Connection flags", "concurrency per-host delay timeout retries user-agent ignore-robots allow-private cacert insecure"},
		{"Flags that set limits", "max-pages max-depth max-time max-body max-url-length max-repeats max-variants max-chain"},
	}
}

// A flagSection is some of a command's flags under a heading.
type flagSection struct {
	title string
	flags []*pflag.Flag
}

// flagSections returns all of a command's flags in named groups, the everyday ones first.
func flagSections(cmd *cobra.Command) (sections []flagSection) {
	var left []*pflag.Flag
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden && (f.Name != "help" || !cmd.HasParent()) {
			left = append(left, f)
		}
	})
	if everyday := everydayFlags(cmd.Name()); everyday != "" {
		for _, group := range append([]flagGroup{{"Everyday flags", everyday}}, flagGroups()...) {
			section := flagSection{title: group.title}
			for name := range strings.FieldsSeq(group.names) {
				if i := slices.IndexFunc(left, func(f *pflag.Flag) bool { return f.Name == name }); i >= 0 {
					section.flags, left = append(section.flags, left[i]), slices.Delete(left, i, i+1)
				}
			}
			sections = append(sections, section)
		}
	}
	global := flagSection{title: "Global Flags"}
	if cmd.HasParent() {
		cmd.InheritedFlags().VisitAll(func(f *pflag.Flag) { global.flags = append(global.flags, f) })
		global.flags = append(global.flags, cmd.Flags().Lookup("help"))
	}
	sections = append(sections, flagSection{"Flags", left}, global)
	return slices.DeleteFunc(sections, func(s flagSection) bool { return len(s.flags) == 0 })
}

// describeFlag returns how a flag is written, and what it does with any default.
func describeFlag(f *pflag.Flag) (spelling, meaning string) {
	var alone pflag.FlagSet
	alone.AddFlag(f)
	spelling, meaning, _ = strings.Cut(strings.TrimSpace(alone.FlagUsages()), "   ")
	return strings.TrimSuffix(spelling, "[=true|false]"), meaning
}

// writeUsage is the part of a command's help that follows its description.
func writeUsage(cmd *cobra.Command) error {
	const spellingWidth = 27 // a longer one pushes only its own line
	var help strings.Builder
	usage := cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		usage = cmd.CommandPath() + " [command]"
	}
	fmt.Fprintf(&help, "Usage:\n  %s\n", usage)
	if cmd.HasExample() {
		fmt.Fprintf(&help, "\nExamples:\n%s\n", cmd.Example)
	}
	if cmd.HasAvailableSubCommands() {
		help.WriteString("\nAvailable Commands:\n")
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				fmt.Fprintf(&help, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	for _, section := range flagSections(cmd) {
		fmt.Fprintf(&help, "\n%s:\n", section.title)
		for _, f := range section.flags {
			spelling, meaning := describeFlag(f)
			if f.Shorthand == "" {
				spelling = "    " + spelling
			}
			fmt.Fprintf(&help, "  %-*s  %s\n", spellingWidth, spelling, meaning)
		}
	}
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&help, "\nUse \"%s [command] --help\" for more information about a command.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), help.String())
	return err
}
