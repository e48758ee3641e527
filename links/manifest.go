package links

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// manifestLinks are the members of a web app manifest that hold URLs, by their
// path. An array adds nothing to a path.
var manifestLinks = map[string]Kind{
	".start_url": Meta, ".icons.src": Embed, ".screenshots.src": Embed,
	".shortcuts.url": Anchor, ".shortcuts.icons.src": Embed,
	".file_handlers.icons.src": Embed, ".related_applications.url": Meta,
}

// readManifest reads a web app manifest, whose URLs are relative to its own.
func readManifest(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	r := manifestReader{b, json.NewDecoder(bytes.NewReader(b.source))}
	if err := r.value("", 0); err != nil {
		at := newLocator(b.source)
		line, _ := at.advance(int(r.decoder.InputOffset()))
		return fmt.Errorf("manifest, line %d: %w", line, err)
	}
	return nil
}

type manifestReader struct {
	*builder
	decoder *json.Decoder
}

// value reads the next value, which stands at a path.
func (r manifestReader) value(path string, depth int) error {
	const maxDepth, maxPath = 6, 32 // no link lies beyond them
	if depth > maxDepth || len(path) > maxPath {
		return r.decoder.Decode(new(json.RawMessage))
	}
	before := int(r.decoder.InputOffset())
	token, err := r.decoder.Token()
	if _, opens := token.(json.Delim); !opens {
		ref, _ := token.(string)
		if kind, isLink := manifestLinks[path]; isLink && strings.TrimSpace(ref) != "" {
			r.addString(ref, skipPast(r.source, before, `"`), kind)
		}
		return err
	}
	for r.decoder.More() {
		inner := path
		if token == json.Delim('{') {
			key, err := r.decoder.Token()
			if err != nil {
				return err
			}
			inner = fmt.Sprint(path, ".", key)
		}
		if err := r.value(inner, depth+1); err != nil {
			return err
		}
	}
	_, err = r.decoder.Token()
	return err
}
