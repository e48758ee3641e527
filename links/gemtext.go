package links

import "bytes"

// readGemtext reads link lines outside preformatted blocks. The first heading is the title.
func readGemtext(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	preformatted := false
	for offset, line := range lines(b.source) {
		switch {
		case hasPrefix(line, "```"):
			preformatted = !preformatted
		case preformatted:
		case hasPrefix(line, "=>"):
			start := skipSpace(line, len("=>"))
			end := start
			for end < len(line) && !isSpace(line[end]) {
				end++
			}
			if end > start {
				text := b.storeText(line[end:], maxText)
				b.add(line[start:end], offset+start, Anchor).text = text
			}
		case hasPrefix(line, "#") && b.title.empty():
			b.title = b.storeText(bytes.TrimLeft(line, "#"), maxTitle)
		}
	}
	return nil
}
