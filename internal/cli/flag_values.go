package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A choice is a flag with a few possible values.
type choice[T ~string] struct {
	value   *T
	choices []string
}

// addChoice adds a flag whose default is the first of its choices.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	c := choice[T]{value: value}
	for _, text := range choices {
		c.choices = append(c.choices, string(text))
	}
	*value = choices[0]
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.choices, "|") }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("expected one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = T(text)
	return nil
}

// A byteSize is a flag such as 500000, 500kB or 32MiB.
type byteSize int64

// sizePattern is stricter than humanize.ParseBytes, which reads "1,5MB" as 15MB.
var sizePattern = regexp.MustCompile(`^[0-9]+(\.[0-9]+)? ?([kmg]i?)?b?$`)

func (s *byteSize) Type() string { return "SIZE" }

func (s *byteSize) String() string {
	if *s > 0 && *s%(1<<20) == 0 {
		return fmt.Sprintf("%dMiB", *s>>20)
	}
	return strconv.FormatInt(int64(*s), 10)
}

func (s *byteSize) Set(text string) error {
	text = strings.ToLower(text)
	if !sizePattern.MatchString(text) {
		return errors.New("expected a size such as 500kB or 32MiB")
	}
	if strings.ContainsAny(text[len(text)-1:], "kmg") {
		text += "ib" // "M" alone is binary, as in curl.
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size > 1<<40 {
		return errors.New("that is too large")
	}
	*s = byteSize(size)
	return nil
}

// A timeSpan is a duration flag that also takes a bare number of seconds, as
// curl and wget do, and a number of days.
type timeSpan struct{ pflag.Value }

// acceptSeconds makes a timeSpan of each of a command's durations.
func acceptSeconds(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "duration" {
			f.Value = timeSpan{f.Value}
			if f.DefValue == "0s" {
				f.DefValue = "0" // The help omits a default of 0.
			}
		}
	})
}

func (t timeSpan) Type() string { return "TIME" }

func (t timeSpan) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	} else if days, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil {
		text = fmt.Sprintf("%fh", 24*days)
	}
	if err := t.Value.Set(text); err != nil {
		return errors.New("expected a time such as 500ms, 30s, 1h30m or 7d")
	}
	return nil
}

// withOtherFlag suggests --format for --json and the reverse, since a command has only one of them.
func withOtherFlag(flags *pflag.FlagSet, err error) error {
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		other := map[string]string{"json": "format", "format": "json"}[e.GetSpecifiedName()]
		if flags.Lookup(other) != nil {
			return fmt.Errorf("%w; this command has --%s", err, other)
		}
	}
	return err
}
