package generator

import (
	"bytes"

	"go.yaml.in/yaml/v4"

	"github.com/wend/wend/links"
)

// yamlRoot parses YAML without giving its tags a meaning.
func yamlRoot(text []byte) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return &yaml.Node{}, err
	}
	return document.Content[0], nil
}

// yamlFrontMatter returns a page's front matter if that mentions a key, or else an empty node.
func yamlFrontMatter(content []byte, key string) *yaml.Node {
	matter, _, closed := bytes.Cut(content, []byte("\n---"))
	if !closed || !bytes.HasPrefix(matter, []byte("---")) || !bytes.Contains(matter, []byte(key+":")) {
		return &yaml.Node{}
	}
	root, _ := yamlRoot(matter) // what is malformed has no keys
	return root
}

// yamlChild returns the value of a key, which is an empty node if there is none.
func yamlChild(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// yamlStrings calls visit with each plain string that is a value in a node, and with its key.
func yamlStrings(n *yaml.Node, key string, visit func(key string, value *yaml.Node)) {
	if n.Kind == yaml.ScalarNode && n.Tag == "!!str" && n.Value != "" {
		visit(key, n)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode && n.Tag == "!!seq" {
			yamlStrings(child, "", visit)
		} else if n.Kind == yaml.MappingNode && i%2 == 1 {
			yamlStrings(child, n.Content[i-1].Value, visit)
		}
	}
}

func yamlLink(n *yaml.Node, text string, kind links.Kind) links.Link {
	l := links.Link{Ref: n.Value, Text: text, Line: int32(n.Line), Column: int32(n.Column), Kind: kind}
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		l.Column++
	}
	return l
}
