package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// geminiSensitiveInput asks for an answer that must not be echoed.
const geminiSensitiveInput = 11

// follow follows redirects and, on a terminal, prompts for the input that a
// server asks for.
func (g *getter) follow(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	asked := req.URL
	for {
		resp, err := g.negotiate(ctx, req)
		if req.URL != asked { // the answer may be a password, and must stay out of messages
			if err != nil {
				return nil, &fetch.Error{URL: asked, Err: errors.Unwrap(err)}
			}
			if resp.URL == req.URL {
				resp.URL = asked
			}
		}
		if err != nil || resp.Status != fetch.NeedsInput || !isTerminal(g.stdin) || !isTerminal(g.stderr) {
			return resp, err
		}
		answer, err := g.ask(resp)
		if err == nil && answer == "" {
			return resp, nil
		}
		resp.Body.Close()
		if err != nil { // Ctrl-C or Ctrl-D
			fmt.Fprintln(g.stderr)
			return nil, &statusError{status: exitInterrupted}
		}
		asked, req.URL = resp.URL, withAnswer(resp.URL, answer)
	}
}

// ask reads a line in raw mode, where Ctrl-C ends the reading instead of
// being a signal that a blocked read would not notice.
func (g *getter) ask(resp *fetch.Response) (string, error) {
	fd := int(g.stdin.(*os.File).Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // it fails only if the terminal is gone
	prompt := strings.TrimRight(safetext.Line(cmp.Or(resp.Message, "Input")), ": ") + ": "
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{g.stdin, g.stderr}, prompt)
	if resp.Code == geminiSensitiveInput {
		return terminal.ReadPassword(prompt)
	}
	return terminal.ReadLine()
}

// withAnswer returns the URL that gives a server the input that it asked for.
func withAnswer(u weburl.URL, answer string) weburl.URL {
	if search, err := scheme.ReadGopher(u); err == nil {
		search.Search = answer
		if answered, err := search.URL(); err == nil {
			return answered
		}
	}
	return u.WithQuery(weburl.Escape(answer))
}
