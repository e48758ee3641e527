package links

func readNotebook(b *builder, body []byte, charset string) error { return readText(b, body, charset) }
