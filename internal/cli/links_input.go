package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"os"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxLocalBody keeps an endless pipe from filling the memory.
const maxLocalBody = 512 << 20

// A linksInput is a document that was read whole.
type linksInput struct {
	name               string // for messages
	url                weburl.URL
	body               []byte
	mediaType, charset string // as a server declared them
	cut                bool   // by --max-body
	partial            error  // the server has left entries out of a listing, or the browser did not get the whole page
}

func (l *lister) load(ctx context.Context, arg string, u weburl.URL) (in linksInput, err error) {
	in = linksInput{name: weburl.Redact(arg), url: u}
	path, isFile := localFile(u)
	if arg == "-" {
		in.name, path = standardInput, arg
	} else if !isFile {
		return in, l.retrieve(ctx, &in)
	}
	in.body, err = l.readWhole(ctx, path, maxLocalBody+1)
	if len(in.body) > maxLocalBody {
		err = fmt.Errorf("it is larger than %d MiB", maxLocalBody>>20)
	}
	if err != nil {
		return in, cannotRead(in.name, err)
	}
	return in, nil
}

// localFile returns the path of what is not a folder. The client is not asked
// for it, because it refuses pipes such as the shell's <(command).
func localFile(u weburl.URL) (path string, ok bool) {
	path, err := u.FilePath()
	if err != nil {
		return "", false
	}
	info, err := os.Stat(path)
	return path, err != nil || !info.IsDir()
}

func (l *lister) retrieve(ctx context.Context, in *linksInput) error {
	ctx, cancel := context.WithTimeout(ctx, l.flags.timeout)
	defer cancel()
	resp, err := l.client.Get(ctx, in.url)
	if err != nil {
		return answerNo(err)
	}
	defer resp.Body.Close()
	if resp.Status != fetch.OK {
		return answerNo(fmt.Errorf("%s: %w", resp.URL.Redacted(), getRefusal{resp}))
	}
	in.url, in.mediaType, in.charset = resp.URL, resp.MediaType, resp.Charset
	limit := int64(l.flags.maxBody)
	in.body, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
	if errors.Is(err, fetch.ErrPartialListing) {
		in.partial = err
	} else if err != nil {
		return answerNo(err)
	}
	in.cut = int64(len(in.body)) > limit
	if in.cut {
		// What follows the last break may be half a URL.
		in.body = in.body[:bytes.LastIndexAny(in.body[:limit], " \r\n>")+1]
	}
	return nil
}

// render replaces an input's body with its live document, and returns that one's type.
func (l *lister) render(ctx context.Context, arg string, in *linksInput) (mediaType string, err error) {
	u, content := in.url, []byte(nil)
	if _, isFile := localFile(u); isFile || arg == "-" { // it may be a pipe, which has been read
		content = in.body
	}
	if arg == "-" {
		u, _ = u.Resolve("(stdin).html") // a name is a valid reference
	}
	body, charset, err := l.renderer.document(ctx, u, content)
	if _, isPages := errors.AsType[*fetch.Error](err); isPages {
		in.partial, err = answerNo(err), nil
	}
	in.body = body
	return mime.FormatMediaType(format.HTML, map[string]string{"charset": charset}), err
}

// format returns the content type to read the input as.
func (in linksInput) format() (string, error) {
	mediaType := visit.FormatOfInput(in.url, in.mediaType, in.body[:min(len(in.body), 1024)])
	switch {
	case archive.IsName(in.url.Path()):
		return "", errors.New("it is an archive of many pages; read one with 'wend get --from', or all with 'wend crawl'")
	case mediaType == "" && in.mediaType == "":
		return "", errors.New("binary data is not a format that wend reads links from; save it as CSV or plain text")
	case mediaType == "":
		return "", fmt.Errorf("%s is not a format that wend reads links from", in.mediaType)
	}
	return format.Join(mediaType, in.charset), nil
}

// mediaTypeNamed reads an extension or a media type, and returns "" if it is unknown.
func mediaTypeNamed(name string) string {
	if links.Supported(name) {
		return name
	}
	return links.Detect("."+strings.TrimPrefix(name, "."), nil)
}

func unknownType(name string) error {
	return fmt.Errorf("--type: %q is not a format that wend reads; try html, md, txt, csv, xml or eml", name)
}
