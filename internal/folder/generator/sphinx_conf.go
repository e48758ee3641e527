package generator

import (
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	pythonAssignment = patterns.Lazy(`^[ \t]*(\w+)[ \t]*(?:(?::[^=\n]*)?\+?=|\.(?:append|extend|update)\b)`)
	pythonToken      = patterns.Lazy(`(?s)^(?:#[^\n]*|"""(.*?)"""|'''(.*?)'''|"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)')`)
)

// pythonSettings hold, for each variable that a program assigns to, the string literals
// in the assignments. A dictionary's keys are among them.
type pythonSettings map[string][]string

func readPythonSettings(text []byte) pythonSettings {
	found := pythonSettings{}
	name, depth := "", 0
	for i := 0; i < len(text); i++ {
		if depth == 0 && (i == 0 || text[i-1] == '\n') {
			name = ""
			if m := pythonAssignment().FindSubmatch(text[i:]); m != nil {
				name = string(m[1])
			}
			if name != "" && found[name] == nil {
				found[name] = []string{}
			}
		}
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '#', '"', '\'':
			m := pythonToken().FindSubmatch(text[i:])
			if m == nil {
				return found // it is no Python from here on
			}
			if name != "" && text[i] != '#' {
				found[name] = append(found[name], string(m[1])+string(m[2])+string(m[3])+string(m[4]))
			}
			i += len(m[0]) - 1
		}
	}
	return found
}

// text returns a variable's strings as the lines of one text.
func (p pythonSettings) text(name string) string {
	return strings.ReplaceAll(strings.Join(p[name], "\n"), `\n`, "\n")
}
