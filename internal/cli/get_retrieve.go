package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

const (
	firstRetryPause = 500 * time.Millisecond
	maxRetryPause   = time.Minute
)

// A getter retrieves the URLs of one command. The errors that concern one URL
// only are of type *fetch.Error; any other ends the command.
type getter struct {
	*app
	flags    *getFlags
	client   *fetch.Client
	renderer *pageRenderer    // or nil
	archive  *archive.Archive // answers in place of the client, unless it is nil
	buffer   []byte

	userAccepts func(weburl.URL) bool // whether -H or --host-header gives an Accept field
}

// notef prints a message unless --quiet was given.
func (g *getter) notef(format string, args ...any) {
	if !g.flags.quiet {
		g.warnf(format, args...)
	}
}

func (g *getter) get(ctx context.Context, job getJob) error {
	if service, ok := terminalService(job.url); ok && g.archive == nil {
		if err := g.runTerminal(ctx, service, job.file); !errors.Is(err, errHasGateway) {
			return err
		}
	}
	switch {
	case job.file == "":
		return g.stream(ctx, job.url, g.stdout)
	case !isDeviceOrPipe(job.file):
		return g.download(ctx, job)
	}
	device, err := os.OpenFile(job.file, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer device.Close()
	return g.stream(ctx, job.url, device)
}

// stream writes to what cannot be rewound, so it tries again only until the
// body starts.
func (g *getter) stream(ctx context.Context, u weburl.URL, out io.Writer) error {
	// A stored archive must not be mistaken for a compressed transfer.
	ext := strings.ToLower(path.Ext(u.Path()))
	req := fetch.Request{URL: u, Uncompressed: ext == ".gz" || ext == ".tgz"}
	var resp *fetch.Response
	err := g.retry(ctx, func() (err error) {
		resp, err = g.open(ctx, req)
		return err
	})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return g.print(out, resp)
}

func (g *getter) print(out io.Writer, resp *fetch.Response) error {
	if isTerminal(out) && g.flags.output != "-" {
		return showOnTerminal(out, resp)
	}
	return g.copyBody(out, resp.Body, "", resp.Size)
}

// open returns a response whose status is OK, or an error.
func (g *getter) open(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	resp, err := g.follow(ctx, req)
	if err != nil {
		return nil, err
	}
	if resp.Status == fetch.OK && g.renderer.handles(resp.MediaType) {
		resp.Body.Close()
		body, charset, err := g.renderer.document(ctx, resp.URL, nil)
		if err != nil {
			return nil, err
		}
		resp.Body, resp.Size, resp.Charset = io.NopCloser(bytes.NewReader(body)), int64(len(body)), charset
	}
	if g.flags.include {
		if resp.URL != req.URL {
			g.notef("redirected to %s", resp.URL.Redacted())
		}
		fmt.Fprintln(g.stdout, responseHead(resp))
	}
	if resp.Status == fetch.OK {
		if name := resp.URL.Scheme(); (name == "mailto" || name == "wais") && resp.Message != "" {
			g.notef("%s", resp.Message)
		}
		return resp, nil
	}
	defer resp.Body.Close()
	if g.flags.include {
		_ = g.print(g.stdout, resp) // The refusal matters more than a failure to print it.
	}
	return nil, &fetch.Error{URL: resp.URL, Err: getRefusal{resp}}
}

// responseHead returns the status line and the header. Other protocols than
// HTTP have none, and are described in its terms.
func responseHead(resp *fetch.Response) string {
	header := resp.Header
	if header == nil {
		header = http.Header{"Content-Type": {format.Join(resp.MediaType, resp.Charset)}, "Last-Modified": {resp.LastModified}}
		if resp.Status == fetch.OK && resp.Size >= 0 {
			header.Set("Content-Length", strconv.FormatInt(resp.Size, 10))
		}
		maps.DeleteFunc(header, func(_ string, values []string) bool { return values[0] == "" })
	}
	var head strings.Builder
	fmt.Fprintln(&head, safetext.Line(cmp.Or(resp.Proto, strings.ToUpper(resp.URL.Scheme()))), statusText(resp))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			fmt.Fprintf(&head, "%s: %s\n", name, safetext.Line(value))
		}
	}
	return head.String()
}

// statusText returns the server's own code and message, such as "404 Not Found".
func statusText(resp *fetch.Response) string {
	words := safetext.Line(cmp.Or(resp.Message, resp.Status.String()))
	if resp.Code == 0 {
		return words
	}
	return strconv.Itoa(resp.Code) + " " + words
}

// A getRefusal is any answer but OK.
type getRefusal struct{ *fetch.Response }

func (r getRefusal) Error() string {
	switch words := statusText(r.Response); {
	case r.Status == fetch.NeedsInput:
		return fmt.Sprintf("the server asks for input: %s (add it as in %s)", words, withAnswer(r.URL, "ANSWER").Redacted())
	case r.RetryAfter > maxRetryPause:
		return fmt.Sprintf("%s (the server asks to wait %v)", words, r.RetryAfter.Round(time.Second))
	default:
		return words
	}
}

// retry calls try until it succeeds, fails permanently or has used up --retries.
func (g *getter) retry(ctx context.Context, try func() error) error {
	backoff := firstRetryPause
	for left := g.flags.retries; ; left-- {
		err := try()
		pause, again := retryPause(err)
		if !again || left == 0 || ctx.Err() != nil {
			return err
		}
		pause = max(pause, backoff)
		backoff = min(2*backoff, maxRetryPause)
		g.notef("%v; trying again in %v", err, pause.Round(time.Millisecond))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// retryPause reports whether a failure is temporary, and the delay that the
// server asked for with Retry-After.
func retryPause(err error) (pause time.Duration, again bool) {
	if r, ok := errors.AsType[getRefusal](err); ok {
		return r.RetryAfter, (r.Status == fetch.Busy || r.Status == fetch.Failed) && r.RetryAfter <= maxRetryPause
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return 0, !dns.IsNotFound
	}
	return 0, errors.Is(err, fetch.ErrTimeout) || errors.Is(err, fetch.ErrTruncated) || errors.Is(err, syscall.ECONNRESET)
}

func isUntrustedCertificate(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}
