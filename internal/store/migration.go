package store

import (
	"fmt"
	"strconv"
	"strings"
)

// Format is the number of the format that this wend writes. Each engine has a
// migration for every number up to it.
const Format = 2

// CheckFormat returns ErrNewer if a database's format is above Format.
func CheckFormat(found int) error {
	if found > Format {
		return fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, found, Format)
	}
	return nil
}

var sqlNames = func() *strings.Replacer {
	var pairs []string
	add := func(name string, number int) { pairs = append(pairs, "{"+name+"}", strconv.Itoa(number)) }
	for state := range NumStates {
		add(state.String(), int(state))
	}
	add("start", int(Start))
	add("start or moved", int(Start|Moved))
	add("listed", int(Listed))
	add("requisite", int(Requisite))
	add("parsed", int(Followed|HasAnchors))
	add("followed", int(Followed))
	add("no cause", int(NoCause))
	add("noindex", int(NoIndex))
	add("doubtful", int(Doubtful))
	add("pruned", int(Pruned))
	add("dead tool", int(DeadTool))
	add("template link", templateBit)
	var cases strings.Builder
	for class := RealPage + 1; class < numClasses; class++ {
		fmt.Fprintf(&cases, "WHEN %d THEN '%s' ", class, class)
	}
	return strings.NewReplacer(append(pairs, "{class names}", cases.String())...)
}()

// SQL puts the stored numbers in the place of names such as {pending} and {listed}.
func SQL(query string) string { return sqlNames.Replace(query) }
