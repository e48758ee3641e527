// Package mimepart finds what a cid or mid URL names (RFC 2392) in a message,
// an MHTML file or an mbox. It streams, so the input may be of any size.
package mimepart

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/textproto"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/wend/wend/internal/text/textenc"
)

const (
	maxHeader = 1 << 20
	maxDepth  = 32
)

// The outcomes of a search that read all its input.
var (
	ErrNoMessage = errors.New("no message has that Message-ID")
	ErrNoPart    = errors.New("no part has that Content-ID")
)

var (
	errNotMessage = errors.New("the file is not a mail message, an MHTML file or an mbox")
	errHeaderSize = errors.New("a message's header is larger than 1 MiB")
	errDepth      = errors.New("a message's parts are nested too deeply")
)

// A Part is content without its transfer encoding, in its own charset.
type Part struct {
	ContentType string
	Body        io.Reader // It reads from the input, which must stay open.
}

// Find returns the first part with a Content-ID, within the message with a
// Message-ID. Either may be empty: then any message will do, or the whole
// message is returned. The identifiers have no angle brackets.
func Find(r io.Reader, messageID, contentID string) (*Part, error) {
	s := search{messageID: bare(messageID), contentID: bare(contentID)}
	for message := range messages(bufio.NewReader(textenc.NewReader(r))) {
		part, err := s.message(message, messageID == "", 0)
		if part != nil {
			return part, nil
		}
		// One damaged message does not hide those after it.
		s.err = cmp.Or(s.err, err)
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case messageID != "" && !s.sawMessage:
		return nil, ErrNoMessage
	}
	return nil, ErrNoPart
}

type search struct {
	messageID, contentID string
	sawMessage           bool
	err                  error
}

// bare returns an identifier without its brackets and the comments around them.
func bare(id string) string {
	if _, rest, ok := strings.Cut(id, "<"); ok {
		id, _, _ = strings.Cut(rest, ">")
	}
	return strings.TrimSpace(id)
}

// message searches one message. Wanted says whether its parts count even if it
// has another Message-ID.
func (s *search) message(r io.Reader, wanted bool, depth int) (*Part, error) {
	body := bufio.NewReader(r)
	skipBlankLines(body)
	raw, header, err := readHeader(body)
	if err != nil || len(header) == 0 {
		return nil, cmp.Or(err, errNotMessage)
	}
	if s.messageID != "" && bare(header.Get("Message-Id")) == s.messageID {
		s.sawMessage = true
		wanted = true
		if s.contentID == "" {
			return &Part{"message/rfc822", io.MultiReader(bytes.NewReader(raw), body)}, nil
		}
	}
	return s.entity(header, body, "text/plain", wanted, depth)
}

func (s *search) entity(header textproto.MIMEHeader, body io.Reader, defaultType string, wanted bool, depth int) (*Part, error) {
	if depth > maxDepth {
		return nil, errDepth
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		letters := transform.NewReader(body, runes.Remove(runes.Predicate(isNotBase64)))
		body = base64.NewDecoder(base64.RawStdEncoding, letters)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	contentType := cmp.Or(header.Get("Content-Type"), defaultType)
	// Chromium's MHTML gives style sheets a cid URL as their location, and no Content-ID.
	if wanted && s.contentID != "" &&
		(bare(header.Get("Content-Id")) == s.contentID || header.Get("Content-Location") == "cid:"+s.contentID) {
		return &Part{contentType, body}, nil
	}

	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	if mediaType == "message/rfc822" || mediaType == "message/global" {
		return s.message(body, wanted, depth+1)
	}
	if !strings.HasPrefix(mediaType, "multipart/") || parameters["boundary"] == "" {
		return nil, nil
	}
	defaultType = "text/plain"
	if mediaType == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	parts := newMultipartReader(body, parameters["boundary"])
	content := bufio.NewReader(nil)
	for {
		next, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // The closing delimiter is often missing.
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		content.Reset(next)
		_, header, err := readHeader(content)
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		part, err := s.entity(header, content, defaultType, wanted, depth+1)
		if part != nil {
			return part, nil
		}
		s.err = cmp.Or(s.err, err)
	}
}

// readHeader returns a header both as it was written and parsed. net/mail gives
// only the latter, has no size limit, and refuses a header with a malformed line.
func readHeader(r *bufio.Reader) (raw []byte, header textproto.MIMEHeader, err error) {
	for ended := false; !ended; {
		line, err := readLine(r)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, err
		}
		ended = errors.Is(err, io.EOF) || isBlank(line) && (len(raw) == 0 || raw[len(raw)-1] == '\n')
		raw = append(raw, line...)
		if len(raw) > maxHeader {
			return nil, nil, errHeaderSize
		}
	}
	// The fields before a malformed line are returned with the error, and are of use.
	header, _ = textproto.NewReader(bufio.NewReader(bytes.NewReader(raw))).ReadMIMEHeader()
	return raw, header, nil
}

func isBlank(line []byte) bool { return string(line) == "\n" || string(line) == "\r\n" }

// isNotBase64 reports the characters that a decoder must ignore (RFC 2045,
// section 6.8) and encoding/base64 refuses. Padding is one, as it may be missing.
func isNotBase64(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '/'
}
