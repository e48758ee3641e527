package links

func readAsciiDoc(b *builder, body []byte, charset string) error { return readText(b, body, charset) }
