package generator

import (
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// A scriptLiteral is a string in a settings file that is written in JavaScript.
type scriptLiteral struct {
	text   string
	offset int
	// keys are those of the properties that it stands in, the outermost first. An
	// item of a list has "" for the last.
	keys []string
	// object and list tell the innermost of each from all others, by their offsets.
	object, list int
}

// key returns the nth key from the inside, or "".
func (l *scriptLiteral) key(n int) string {
	if n >= len(l.keys) {
		return ""
	}
	return l.keys[len(l.keys)-1-n]
}

var scriptToken = patterns.Lazy(`(?s)//[^\n]*|/\*.*?(?:\*/|$)|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|` + "`(?:[^`\\\\]|\\\\.)*`" + `|[\w$]+|\\.|\S`)

// scriptLiterals returns the strings that are whole values of properties, or whole
// items of lists. It runs nothing, so one that is part of an expression is left out.
func scriptLiterals(script []byte) (literals []scriptLiteral) {
	const maxDepth = 64
	type frame struct {
		key          string
		object, list int
	}
	tokens := slices.DeleteFunc(scriptToken().FindAllIndex(script, -1), func(at []int) bool { return script[at[0]] == '/' && at[1]-at[0] > 1 })
	token := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ";"
		}
		return string(script[tokens[i][0]:tokens[i][1]])
	}
	stack := []frame{{}}
	for i, at := range tokens {
		top := &stack[len(stack)-1]
		switch text := token(i); {
		case text == "{":
			stack = append(stack, frame{object: at[0], list: top.list})
		case text == "[":
			stack = append(stack, frame{object: top.object, list: at[0]})
		case (text == "}" || text == "]") && len(stack) > 1:
			stack = stack[:len(stack)-1]
		case text == ",":
			top.key = ""
		case token(i+1) == ":" && strings.Contains("{,", token(i-1)):
			top.key = strings.Trim(text, `'"`)
		case len(text) < 2 || !strings.ContainsAny(text[:1], "'\"`") || strings.Contains(text, "${") || len(stack) > maxDepth:
		case strings.Contains("[,:", token(i-1)) && strings.Contains(",]}", token(i+1)):
			l := scriptLiteral{text: text[1 : len(text)-1], offset: at[0] + 1, object: top.object, list: top.list}
			for _, f := range stack[1:] {
				l.keys = append(l.keys, f.key)
			}
			literals = append(literals, l)
		}
	}
	return literals
}
