package links

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// readNotebook reads the Markdown cells of a Jupyter notebook.
func readNotebook(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	n := notebookReader{builder: b, json: json.NewDecoder(bytes.NewReader(b.source)), slugs: map[string]int{}}
	b.hasAnchors = true
	err := n.object(n.notebookField)
	if err == nil && !n.sawCells {
		err = errors.New("it has no list of cells")
	}
	if err != nil {
		b.hasAnchors = false
		return fmt.Errorf("damaged notebook: %w", err)
	}
	// A comment in one cell may silence the next, so they are applied to the whole.
	b.applySilence(n.silenced)
	return nil
}

type notebookReader struct {
	*builder
	json     *json.Decoder
	slugs    map[string]int
	sawCells bool
	silenced []silencer
}

// skipped takes any JSON value without keeping it.
type skipped struct{}

// UnmarshalJSON implements json.Unmarshaler.
func (*skipped) UnmarshalJSON([]byte) error { return nil }

// within calls item for each member of the array or object that comes next.
func (n *notebookReader) within(open json.Delim, item func() error) error {
	token, err := n.json.Token()
	if err == nil && token != open {
		err = fmt.Errorf("expected %v at byte %d", open, n.json.InputOffset())
	}
	for err == nil && n.json.More() {
		err = item()
	}
	if err == nil {
		_, err = n.json.Token()
	}
	return err
}

func (n *notebookReader) object(field func(key json.Token) error) error {
	return n.within('{', func() error {
		key, err := n.json.Token()
		if err != nil {
			return err
		}
		return field(key)
	})
}

func (n *notebookReader) notebookField(key json.Token) error {
	switch key {
	case "cells":
		n.sawCells = true
		return n.within('[', n.cell)
	case "worksheets": // the third version of the format
		return n.within('[', func() error { return n.object(n.worksheetField) })
	}
	return n.json.Decode(new(skipped))
}

func (n *notebookReader) worksheetField(key json.Token) error {
	if key == "cells" {
		return n.notebookField(key)
	}
	return n.json.Decode(new(skipped))
}

func (n *notebookReader) cell() error {
	var cellType string
	var source json.RawMessage
	end := 0
	err := n.object(func(key json.Token) error {
		switch key {
		case "cell_type":
			return n.json.Decode(&cellType)
		case "source":
			err := n.json.Decode(&source)
			end = int(n.json.InputOffset())
			return err
		}
		return n.json.Decode(new(skipped))
	})
	if err != nil || cellType != "markdown" {
		return err
	}
	text, offsets := joinJSONStrings(source, end-len(source))
	part := builder{base: n.base, dialect: n.dialect}
	r := markdownReader{builder: &part, notebook: true, slugs: n.slugs}
	err = r.read(text)
	part.links = slices.DeleteFunc(part.links, func(l pendingLink) bool {
		return hasPrefix(part.arena[l.ref.start:l.ref.end], "attachment:")
	})
	n.merge(&part, offsets.source)
	for _, s := range r.silencers() {
		n.silenced = append(n.silenced, silencer{s.scope, offsets.source(s.start), offsets.source(s.end)})
	}
	if n.title.empty() {
		n.title = n.store(part.arena[part.title.start:part.title.end])
	}
	n.hasAnchors = n.hasAnchors && part.hasAnchors
	return err
}

// joinJSONStrings decodes all the strings in valid JSON that starts at an offset of the source.
func joinJSONStrings(raw []byte, offset int) (text []byte, offsets offsetMap) {
	hex := func(i int) rune {
		if !hasPrefix(raw[i:], `\u`) {
			return 0
		}
		n, _ := strconv.ParseUint(string(raw[i+2:i+6]), 16, 16)
		return rune(n)
	}
	inString := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			inString = !inString
			if inString {
				offsets.mark(len(text), offset+i+1)
			}
		case !inString:
		case c != '\\':
			text = append(text, c)
		case raw[i+1] == 'u':
			char := hex(i)
			if pair := utf16.DecodeRune(char, hex(i+6)); pair != utf8.RuneError {
				char, i = pair, i+6
			}
			i += 5
			text = utf8.AppendRune(text, char)
			offsets.mark(len(text), offset+i+1)
		default:
			i++
			text = append(text, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, raw[i])])
			offsets.mark(len(text), offset+i+1)
		}
	}
	return text, offsets
}
