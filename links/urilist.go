package links

// readURIList reads a text sitemap or a list of RFC 2483. Each line is one whole
// URL, so punctuation at its end is a part of it.
func readURIList(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	for offset, line := range lines(b.source) {
		start := skipSpace(line, 0)
		if url := trimSpaceRight(line[start:]); startsWithURL(url) > 0 {
			b.addBare(url, offset+start)
		}
	}
	return nil
}
