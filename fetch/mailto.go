package fetch

import (
	"context"
	"maps"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/scheme"
)

// Line lengths of RFC 5322, section 2.1.1.
const (
	mailFoldAt  = 78
	mailMaxLine = 998
)

// sendMailto writes the message that the URL describes, with the line ends
// that sendmail reads. It keeps only the headers that RFC 6068, section 3 lets
// a stranger set, and names the others in the response's Message.
func (c *Client) sendMailto(_ context.Context, req Request) (*Response, error) {
	mailto, err := scheme.ReadMailto(req.URL)
	if err != nil {
		return nil, failure(ErrInvalidURL, "%w", err)
	}
	fields := map[string]string{"to": strings.Join(mailto.To, ", ")}
	maps.Copy(fields, mailto.Headers)

	var message strings.Builder
	for _, name := range []string{"to", "cc", "bcc", "subject", "keywords", "in-reply-to", "references"} {
		value := fields[name]
		delete(fields, name)
		switch {
		case value == "":
			continue
		case name == "subject" || name == "keywords":
			value = strings.Join(strings.FieldsFunc(value, unicode.IsControl), " ")
			value = mime.QEncoding.Encode(mailCharset(value), value)
		case strings.ContainsFunc(value, unicode.IsControl):
			return nil, failure(ErrInvalidURL, "the %q field holds a control character", name)
		case name == "to" || name == "cc" || name == "bcc":
			value = encodeAddresses(value)
		}
		message.WriteString(foldMailHeader(textproto.CanonicalMIMEHeaderKey(name) + ": " + value))
	}
	writeMailBody(&message, mailto.Body)

	resp := inMemory(req, "message/rfc822", "", []byte(message.String()))
	if len(fields) > 0 {
		resp.Message = "left out headers that a link may not set: " + strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
	}
	return resp, nil
}

// mailCharset is UTF-8, as RFC 6068 asks, unless the text plainly is not.
func mailCharset(text string) string {
	if utf8.ValidString(text) {
		return "utf-8"
	}
	return "windows-1252"
}

// encodeAddresses writes international names and domains in ASCII.
func encodeAddresses(list string) string {
	addresses, err := mail.ParseAddressList(list)
	if err != nil || ascii.Only(list) {
		return list
	}
	encoded := make([]string, len(addresses))
	for i, a := range addresses {
		if at := strings.LastIndexByte(a.Address, '@'); at >= 0 && !ascii.Only(a.Address[at:]) {
			a.Address = a.Address[:at+1] + networkHost(a.Address[at+1:])
		}
		encoded[i] = a.String()
		if a.Name == "" {
			encoded[i] = strings.Trim(encoded[i], "<>")
		}
	}
	return strings.Join(encoded, ", ")
}

func foldMailHeader(header string) string {
	var folded strings.Builder
	column := 0
	for i, word := range strings.Split(header, " ") {
		if i > 1 && word != "" && column+1+len(word) > mailFoldAt {
			folded.WriteByte('\n')
			column = 0
		}
		if i > 0 {
			word = " " + word
		}
		folded.WriteString(word)
		column += len(word)
	}
	return folded.String() + "\n"
}

// writeMailBody ends the header and writes the body. It stays readable unless
// a line could not be sent as it is: sendmail ends a message at a lone dot.
func writeMailBody(message *strings.Builder, body string) {
	body = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(body)
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	charset := mailCharset(body)
	encoding := "8bit"
	for line := range strings.Lines(body) {
		if line == ".\n" || len(line) > mailMaxLine || strings.Contains(line, "\x00") {
			encoding = "quoted-printable"
		}
	}
	if encoding == "8bit" && ascii.Only(body) {
		message.WriteString("\n" + body)
		return
	}
	message.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=" + charset +
		"\nContent-Transfer-Encoding: " + encoding + "\n\n")
	if encoding == "8bit" {
		message.WriteString(body)
		return
	}
	var quoted strings.Builder
	w := quotedprintable.NewWriter(&quoted)
	_, _ = w.Write([]byte(body)) // a Builder cannot fail
	w.Close()
	for line := range strings.Lines(strings.ReplaceAll(quoted.String(), "\r\n", "\n")) {
		if line == ".\n" {
			line = "=2E\n"
		}
		message.WriteString(line)
	}
}
