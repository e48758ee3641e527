package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/nntp"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A newsSession is a connection to a news server.
type newsSession struct {
	sessionConn
	server *nntp.Conn
	body   *eofTracker // of the last request, if it had one
}

// NNTP cannot interrupt an article or a list.
func (s *newsSession) reusable() bool { return s.body == nil || s.body.finished() }

func (s *newsSession) resume() bool {
	s.body = nil
	return true
}

// An eofTracker notes how its reader ended.
type eofTracker struct {
	io.Reader
	err error // nil while there is more
}

func (w *eofTracker) Read(p []byte) (n int, err error) {
	n, w.err = w.Reader.Read(p)
	return n, w.err
}

func (w *eofTracker) finished() bool { return errors.Is(w.err, io.EOF) }

func (c *Client) sendNews(ctx context.Context, req Request, v scheme.News) (*Response, error) {
	server, err := c.newsServerOf(req.URL)
	if err != nil {
		return nil, err
	}
	user, password, _ := c.login(server)
	if err := wire.CheckFields(user, password, v.Group, v.MessageID); err != nil {
		return nil, err
	}
	return refusalToResponse(newsStatus)(sessionRequest[*newsSession]{
		way: route{hostname: server.Hostname(), port: scheme.Port(server), login: sessionLogin{"nntp", user, password}},
		login: func(conn net.Conn) (*newsSession, error) {
			opened, err := nntp.Open(conn, user, password)
			return &newsSession{sessionConn: sessionConn{conn, opened.Quit}, server: opened}, err
		},
		send: func(s *newsSession) (*Response, error) {
			resp, err := s.get(req, v)
			if err == nil && resp.Body != nil {
				s.body = &eofTracker{Reader: resp.Body}
				resp.Body = io.NopCloser(s.body)
			}
			return resp, err
		},
		endsSession: func(r *wire.Refusal) bool { return r.Code == 400 || r.Code == 502 || r.Code == 503 },
	}.run(ctx, c, req))
}

// newsServerOf returns a URL with the host, port and credentials that serve u.
func (c *Client) newsServerOf(u weburl.URL) (weburl.URL, error) {
	if u.Hostname() != "" {
		return u, nil
	}
	name := strings.TrimSpace(cmp.Or(c.NewsServer, os.Getenv("NNTPSERVER")))
	if name == "" {
		return u, failure(ErrUnsupported, "the URL names no news server, and NNTPSERVER is not set")
	}
	if !strings.Contains(name, "://") {
		name = "news://" + name
	}
	server, err := weburl.Parse(name)
	if err != nil || server.Hostname() == "" {
		return u, failure(ErrUnreachable, "NNTPSERVER is not HOST or HOST:PORT")
	}
	return server, nil
}

func newsStatus(r *wire.Refusal) Status {
	switch r.Code {
	case 411, 420, 423, 430:
		return NotFound
	case 480, 481, 482, 483, 502:
		return Denied
	case 400:
		return Busy
	case 403, 503:
		return Failed
	}
	return Refused
}

func (s *newsSession) get(req Request, v scheme.News) (*Response, error) {
	// Entries keep the server as the URL has it, but never its password.
	server := scheme.News{NNTP: v.NNTP, User: v.User, Host: v.Host, Port: v.Port}
	switch {
	case v.MessageID != "":
		return s.getArticle(req, "<"+v.MessageID+">")
	case v.IsPattern() && req.Head:
		return &Response{Status: OK, MediaType: format.Listing, Size: -1}, nil
	case v.IsPattern():
		return s.listGroups(server, v.Group)
	}
	group, err := s.server.Select(v.Group)
	switch {
	case err != nil:
		return nil, err
	case v.Article > 0:
		return s.getArticle(req, strconv.FormatInt(v.Article, 10))
	case req.Head:
		return &Response{Status: OK, MediaType: format.Listing, Size: -1}, nil
	}
	return s.listArticles(server, group)
}

func (s *newsSession) getArticle(req Request, id string) (*Response, error) {
	const mediaType = "message/rfc822"
	if req.Head {
		return &Response{Status: OK, MediaType: mediaType, Size: -1}, s.server.Stat(id)
	}
	article, err := s.server.Article(id)
	return streamed(mediaType, article), err
}

func (s *newsSession) listGroups(server scheme.News, pattern string) (*Response, error) {
	next, err := s.server.Groups(pattern)
	if err != nil {
		return nil, err
	}
	return streamListing(func() (listEntry, error) {
		group, err := next()
		for err == nil && strings.Contains(group.Name, "@") { // no URL can name such a group
			group, err = next()
		}
		server.Group = group.Name
		return listEntry{server, group.Name}, err
	}), nil
}

// listArticles names articles as the URL's scheme does: nntp by number, and
// news by message-id.
func (s *newsSession) listArticles(server scheme.News, group nntp.Group) (*Response, error) {
	next, err := s.server.Overview(group)
	if err != nil {
		return nil, err
	}
	return streamListing(func() (listEntry, error) {
		summary, err := next()
		article := server
		if id := strings.Trim(summary.MessageID, "<>"); !server.NNTP && strings.Contains(id, "@") {
			article.MessageID = id
		} else {
			article.Group = group.Name
			article.Article = summary.Number
		}
		return listEntry{article, headerText(summary.Subject) + " (" + headerText(summary.From) + ")"}, err
	}), nil
}

// headerText decodes a header's encoded words (RFC 2047) or raw bytes.
func headerText(value string) string {
	decoder := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	if text, err := decoder.DecodeHeader(value); err == nil {
		value = text
	}
	return strings.TrimSpace(string(textenc.Decode([]byte(value))))
}
