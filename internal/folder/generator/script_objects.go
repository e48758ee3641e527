package generator

import (
	"strings"
)

// A scriptObject is a pair of braces in a script, which is never run.
type scriptObject struct {
	parent      *scriptObject
	declaration string // the function or constant of the file that it is in
	properties  []*scriptProperty
}

// A scriptProperty is a key, and what can be told of its value.
type scriptProperty struct {
	owner   *scriptObject
	key     string
	value   string // the first token, without its quotes
	literal bool   // the value is one string or word, and nothing else
	quoted  bool
	offset  int           // of the value
	object  *scriptObject // if the value is one
}

// get returns an empty property for one that is missing.
func (o *scriptObject) get(key string) *scriptProperty {
	for _, p := range o.properties {
		if p.key == key {
			return p
		}
	}
	return &scriptProperty{}
}

// text returns the value if it is a string.
func (p *scriptProperty) text() string {
	if p.literal && p.quoted {
		return p.value
	}
	return ""
}

// scriptProperties returns the properties of all the objects in a script, in its order.
func scriptProperties(script []byte) (all []*scriptProperty) {
	var tokens []string
	var offsets []int
	for _, at := range scriptToken().FindAllIndex(script, -1) {
		if token := string(script[at[0]:at[1]]); len(token) == 1 || token[0] != '/' {
			tokens, offsets = append(tokens, token), append(offsets, at[0])
		}
	}
	tokens = append(tokens, "", "", "")
	var open *scriptObject
	declaration := ""
	for i := range offsets {
		switch token := tokens[i]; {
		case token == "{":
			open = &scriptObject{parent: open, declaration: declaration}
			if len(all) > 0 && all[len(all)-1].offset == offsets[i] {
				all[len(all)-1].object = open
			}
		case open == nil && (token == "function" || token == "const" || token == "default"):
			declaration = tokens[i+1]
		case open == nil:
		case token == "}":
			open = open.parent
		case tokens[i+1] == ":" && tokens[i+2] != "" && (tokens[i-1] == "{" || tokens[i-1] == ","):
			p := &scriptProperty{owner: open, offset: offsets[i+2], literal: tokens[i+3] == "," || tokens[i+3] == "}"}
			p.key, _ = scriptString(token)
			p.value, p.quoted = scriptString(tokens[i+2])
			if p.quoted {
				p.offset++
				p.literal = p.literal && !strings.Contains(p.value, "${")
			}
			open.properties, all = append(open.properties, p), append(all, p)
		}
	}
	return all
}

var scriptEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\/`, `/`)

func scriptString(token string) (text string, quoted bool) {
	if len(token) < 2 || !strings.Contains("'\"`", token[:1]) {
		return token, false
	}
	return scriptEscapes.Replace(token[1 : len(token)-1]), true
}
