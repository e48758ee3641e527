package links

func readMDX(b *builder, body []byte, charset string) error { return readMarkdown(b, body, charset) }
