package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/internal/text/textenc"
)

const defaultConfig = "wend.toml"

// Annotations of flags.
const (
	fromFile      = "wend.fromFile" // the settings file gave its value
	conflictsWith = "wend.rival"    // the flag that it cannot be combined with
)

// typed reports whether a flag was given on the command line. What the file
// gives is only a default: it must not clash with what is typed.
func typed(flags *pflag.FlagSet, name string) bool {
	return flags.Changed(name) && flags.Lookup(name).Annotations[fromFile] == nil
}

// markRivals marks two flags as mutually exclusive: the settings file does not
// set one of them when the other is on the command line.
func markRivals(flags *pflag.FlagSet, a, b string) {
	_ = flags.SetAnnotation(a, conflictsWith, []string{b}) // the flags exist
	_ = flags.SetAnnotation(b, conflictsWith, []string{a})
}

// addConfig lets a file give values to the flags of root's commands. A table
// named after a command serves that one. Keys outside any table serve all those
// that retrieve URLs and have such a flag.
func addConfig(root *cobra.Command) {
	var path string
	var none bool
	root.PersistentFlags().StringVar(&path, "config", "", "read settings from `FILE` (default "+defaultConfig+", if there is one)")
	root.PersistentFlags().BoolVar(&none, "no-config", false, "read no settings file")
	commands := map[string]*cobra.Command{}
	for _, cmd := range root.Commands() {
		commands[cmd.Name()] = cmd
	}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if none || commands[cmd.Name()] != cmd { // help and completion work whatever the file holds
			return nil
		}
		content, err := os.ReadFile(cmp.Or(path, defaultConfig))
		if path == "" && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return cannotRead(cmp.Or(path, defaultConfig), err)
		}
		if err := applyConfig(textenc.Decode(content), cmd, commands); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(path, defaultConfig), err)
		}
		return nil
	}
}

func applyConfig(content []byte, cmd *cobra.Command, commands map[string]*cobra.Command) error {
	var file map[string]any
	if err := toml.Unmarshal(content, &file); err != nil {
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			return syntaxError(content, e)
		}
		return err
	}
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(file)) {
		table, isTable := file[key].(map[string]any)
		switch {
		case !isTable:
			if err := checkTopKey(key, commands); err != nil {
				return err
			}
			// get's --include is curl's, and has nothing to do with a crawl's.
			if retrieves(cmd) && (key != "include" || cmd.Name() != "get") {
				values[key] = file[key]
			}
		case commands[key] == nil:
			return fmt.Errorf("unknown table [%s]: a table is named after a command", key)
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if err := checkKey(name, []*cobra.Command{commands[key]}); err != nil {
				return fmt.Errorf("in [%s]: %w", key, err)
			}
		}
	}
	if cmd.Name() == "fix" { // it checks as check does, but makes no report unasked
		shared, _ := file["check"].(map[string]any)
		maps.Copy(values, shared)
		maps.DeleteFunc(values, func(key string, _ any) bool { return key == "output" || key == "annotate" })
	}
	own, _ := file[cmd.Name()].(map[string]any)
	maps.Copy(values, own)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		flags := cmd.Flags()
		flag := flags.Lookup(name)
		if flag == nil || flag.Changed || slices.ContainsFunc(flag.Annotations[conflictsWith], func(other string) bool { return typed(flags, other) }) {
			continue
		}
		if err := setFlag(flags, flag, values[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// syntaxError names the cause of the two mistakes for which the parser's message is unclear.
func syntaxError(content []byte, e *toml.DecodeError) error {
	line, column := e.Position()
	message := strings.TrimPrefix(e.Error(), "toml: ")
	rest := ""
	if lines := strings.Split(string(content), "\n"); line <= len(lines) && column <= len(lines[line-1]) {
		rest = lines[line-1][column-1:]
	}
	switch first, _ := utf8.DecodeRuneInString(rest); {
	case strings.ContainsRune("“”„‘’", first):
		message = `a typographic quotation mark; write a straight one: " or '`
	case first == '\\':
		message += "; put text with backslashes in 'single quotes'"
	}
	return fmt.Errorf("line %d, column %d: %s", line, column, message)
}

// checkTopKey checks a key that is outside any table.
func checkTopKey(key string, commands map[string]*cobra.Command) error {
	var retrievers []*cobra.Command
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		if retrieves(commands[name]) {
			retrievers = append(retrievers, commands[name])
		}
		if key != "help" && commands[name].LocalFlags().Lookup(key) != nil {
			tables = append(tables, "["+name+"]")
		}
	}
	// With one output for all, get would write over check's report.
	err := checkKey(key, retrievers)
	if len(tables) == 0 || err == nil && key != "output" {
		return err
	}
	return fmt.Errorf("the key %q belongs in a command's table: %s", key, strings.Join(tables, ", "))
}

func retrieves(cmd *cobra.Command) bool { return cmd.Flags().Lookup("user-agent") != nil }

func checkKey(key string, commands []*cobra.Command) error {
	known := func(name string) bool {
		return name != "help" && slices.ContainsFunc(commands, func(c *cobra.Command) bool { return c.LocalFlags().Lookup(name) != nil })
	}
	if known(key) {
		return nil
	}
	dashed := strings.ToLower(strings.ReplaceAll(strings.TrimLeft(key, "-"), "_", "-"))
	for _, guess := range []string{dashed, dashed + "s", strings.TrimSuffix(dashed, "s")} {
		if known(guess) {
			return fmt.Errorf("unknown key %q; did you mean %q?", key, guess)
		}
	}
	return fmt.Errorf("unknown key %q: keys are the long names of flags", key)
}

func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, value any) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	} else if _, repeats := flag.Value.(pflag.SliceValue); !repeats {
		return errors.New("takes one value, not a list")
	}
	for _, item := range items {
		switch value := item.(type) {
		case string, bool, int64:
		case float64:
			item = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			return errors.New("expected text, a number, true or false")
		}
		if err := flags.Set(flag.Name, fmt.Sprint(item)); err != nil {
			return err
		}
	}
	return flags.SetAnnotation(flag.Name, fromFile, []string{})
}
