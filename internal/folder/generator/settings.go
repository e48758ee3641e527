package generator

import (
	"bytes"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"
)

// settings are a file's or a front matter's keys and values.
type settings map[string]any

// readSettings reads TOML, YAML or JSON by the file's name. What is malformed has
// no settings, and is left to the generator to complain of.
func readSettings(path string) settings {
	return parseSettings(ReadText(path), strings.HasSuffix(path, ".toml"))
}

func parseSettings(text []byte, isTOML bool) settings {
	var parsed map[string]any
	if isTOML {
		_ = toml.Unmarshal(text, &parsed)
	} else {
		_ = yaml.Unmarshal(text, &parsed)
	}
	return parsed
}

// frontMatter returns the settings at the top of a page, and whether it has a place for any.
func frontMatter(text []byte) (matter settings, found bool) {
	for _, fence := range []string{"---", "+++"} {
		if rest, fenced := bytes.CutPrefix(text, []byte(fence)); fenced {
			block, _, closed := bytes.Cut(rest, []byte("\n"+fence))
			return parseSettings(block, fence == "+++"), closed
		}
	}
	return nil, false
}

// get follows keys, in any letter case, through nested tables.
func (s settings) get(keys ...string) any {
	var value any = map[string]any(s)
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
		for name, v := range table {
			if value == nil && strings.EqualFold(name, key) {
				value = v
			}
		}
	}
	return value
}

func (s settings) text(keys ...string) string {
	text, _ := s.get(keys...).(string)
	return text
}

func (s settings) table(keys ...string) settings {
	table, _ := s.get(keys...).(map[string]any)
	return table
}

// texts returns a list of strings, or a single one as a list.
func (s settings) texts(keys ...string) (texts []string) {
	value := s.get(keys...)
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
