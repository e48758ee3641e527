package http1

// A Field is one line of a header.
type Field struct{ Name, Value string }

// AppendRequest appends a request, up to its body, to dst. The caller has made
// sure that no part holds a line break.
func AppendRequest(dst []byte, method, target string, fields []Field) []byte {
	dst = append(dst, method...)
	dst = append(dst, ' ')
	dst = append(dst, target...)
	dst = append(dst, " HTTP/1.1\r\n"...)
	for _, f := range fields {
		dst = append(dst, f.Name...)
		dst = append(dst, ": "...)
		dst = append(dst, f.Value...)
		dst = append(dst, "\r\n"...)
	}
	return append(dst, "\r\n"...)
}
