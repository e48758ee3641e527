package links

func readRST(b *builder, body []byte, charset string) error { return readText(b, body, charset) }
