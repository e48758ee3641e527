package links

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readBookmarks reads Chrome's Bookmarks file and Firefox's JSON backup. (The
// HTML export that all browsers share is read as HTML.) Both are trees of
// objects, in which a bookmark has a URL and a name, in either order.
func readBookmarks(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	type container struct {
		isObject, wantsValue bool
		key, url, name       string
		offset               int
	}
	const maxDepth = 1000
	stack := []container{{}}
	decoder := json.NewDecoder(bytes.NewReader(b.source))
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			if len(stack) == 1 {
				return nil
			}
			err = io.ErrUnexpectedEOF
		} else if len(stack) > maxDepth {
			err = errors.New("folders are nested too deeply")
		}
		if err != nil {
			at := newLocator(b.source)
			line, _ := at.advance(int(decoder.InputOffset()))
			return fmt.Errorf("bookmarks, line %d: %w", line, err)
		}
		top := &stack[len(stack)-1]
		text, _ := token.(string)
		switch {
		case token == json.Delim('{') || token == json.Delim('['):
			top.wantsValue = false
			stack = append(stack, container{isObject: token == json.Delim('{')})
		case token == json.Delim('}') || token == json.Delim(']'):
			// Firefox keeps saved searches of its history as "place:" URLs.
			if top.url != "" && !strings.HasPrefix(top.url, "place:") {
				b.addLabelled(top.url, top.offset, []byte(top.name))
			}
			stack = stack[:len(stack)-1]
		case !top.isObject:
		case !top.wantsValue:
			top.key = text
			top.wantsValue = true
		default:
			top.wantsValue = false
			switch top.key {
			case "url", "uri":
				top.url = text
				top.offset = skipPast(b.source, before, `"`)
			case "name", "title":
				top.name = text
			}
		}
	}
}
