// Package nntp is a news reader's side of NNTP (RFC 3977), with the login of
// RFC 4643 and the older commands of RFC 2980.
package nntp

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

const (
	// maxListLine is generous because an overview line holds a whole References header.
	maxListLine = 64 << 10
	// maxUnmatched bounds a run of groups that are passed over. The largest
	// servers carry about 200,000.
	maxUnmatched = 2_000_000
)

// A Conn is a connection to a news server. Each article or list has to be read
// to its end before the next command. After any error but a refusal, the
// connection cannot be used again.
type Conn struct {
	w              io.Writer
	r              *bufio.Reader
	user, password string // cleared once they have been tried
	overview       string // the command that this server knows
}

// Open reads the greeting on conn. With a user it also logs in.
func Open(conn io.ReadWriter, user, password string) (*Conn, error) {
	c := &Conn{w: conn, r: wire.NewReader(conn), user: user, password: password, overview: "OVER"}
	if _, err := c.readStatus(200, 201); err != nil {
		return nil, err
	}
	// Servers that need no switch of mode may not know the command.
	if _, err := c.do("MODE READER", 200, 201); err != nil && !isUnknownCommand(err) {
		return nil, err
	}
	if c.user != "" {
		if err := c.login(); err != nil && !isUnknownCommand(err) {
			return nil, err
		}
	}
	return c, nil
}

func isUnknownCommand(err error) bool {
	r := wire.Refused(err)
	return r != nil && (r.Code == 500 || r.Code == 501 || r.Code == 503)
}

func (c *Conn) login() error {
	user, password := c.user, c.password
	c.user, c.password = "", ""
	_, err := c.do("AUTHINFO USER "+user, 281)
	if r := wire.Refused(err); r != nil && r.Code == 381 {
		_, err = c.do("AUTHINFO PASS "+password, 281)
	}
	return err
}

// Quit sends QUIT without waiting for the answer.
func (c *Conn) Quit() error { return wire.WriteLine(c.w, "QUIT") }

// do sends a command and returns the text of its reply, which has to have one
// of the codes.
func (c *Conn) do(command string, codes ...int) (string, error) {
	if err := wire.WriteLine(c.w, command); err != nil {
		return "", err
	}
	text, err := c.readStatus(codes...)
	if r := wire.Refused(err); r != nil && r.Code == 480 && c.user != "" {
		if err := c.login(); err != nil {
			return "", err
		}
		return c.do(command, codes...)
	}
	return text, err
}

func (c *Conn) readStatus(codes ...int) (string, error) {
	line, err := wire.ReadStatusLine(c.r, "NNTP")
	if err != nil {
		return "", err
	}
	code, text, ok := wire.CutCode(line, 3)
	if ok && (text == "" || text[0] == ' ') {
		text = strings.TrimSpace(text)
		if slices.Contains(codes, code) {
			return text, nil
		}
		if code >= 300 && code < 600 {
			return "", &wire.Refusal{Code: code, Text: text}
		}
	}
	return "", wire.Unexpected("NNTP", line)
}

// checkWord refuses an argument that the server would read as several.
func checkWord(word string) error {
	if strings.ContainsAny(word, " \t") {
		return wire.Unsendable("a newsgroup or message-id cannot hold a space")
	}
	return nil
}

// A Group is a newsgroup, and the range that its articles' numbers lie in.
type Group struct {
	Name      string
	Low, High int64
}

// IsEmpty reports whether the group has no articles.
func (g Group) IsEmpty() bool { return g.High < g.Low || g.High == 0 }

// Select makes a group the one that article numbers refer to.
func (c *Conn) Select(name string) (Group, error) {
	if err := checkWord(name); err != nil {
		return Group{}, err
	}
	text, err := c.do("GROUP "+name, 211)
	if err != nil {
		return Group{}, err
	}
	g := Group{Name: name}
	count := int64(0)
	if _, err := fmt.Sscanf(text, "%d %d %d", &count, &g.Low, &g.High); err != nil {
		return Group{}, wire.Unexpected("NNTP", "211 "+text)
	}
	if count == 0 {
		g.Low, g.High = 0, 0
	}
	return g, nil
}

// Stat confirms that an article exists. The id is a number, or a message-id in
// angle brackets.
func (c *Conn) Stat(id string) error {
	if err := checkWord(id); err != nil {
		return err
	}
	_, err := c.do("STAT "+id, 223)
	return err
}

// Article starts to read an article, named as for [Conn.Stat].
func (c *Conn) Article(id string) (io.Reader, error) {
	if err := checkWord(id); err != nil {
		return nil, err
	}
	if _, err := c.do("ARTICLE "+id, 220); err != nil {
		return nil, err
	}
	return wire.DotReader(c.r), nil
}

// Groups starts to list the groups that match a pattern of "*" and "?". The
// result returns one for each call, and io.EOF after the last.
func (c *Conn) Groups(pattern string) (func() (Group, error), error) {
	if err := checkWord(pattern); err != nil {
		return nil, err
	}
	command := "LIST"
	filter := "*"
	if pattern != "*" {
		command = "LIST ACTIVE " + pattern
	}
	_, err := c.do(command, 215)
	if command != "LIST" && isUnknownCommand(err) {
		_, err = c.do("LIST", 215)
	}
	if err != nil {
		return nil, err
	}
	// Some servers ignore the pattern. It is applied here too, unless it uses
	// wildmat syntax that path.Match reads differently.
	if !strings.ContainsAny(pattern, `,![\`) {
		filter = pattern
	}
	next := c.lines()
	return func() (Group, error) {
		for range maxUnmatched {
			line, err := next()
			if err != nil {
				return Group{}, err
			}
			fields := strings.Fields(line)
			if len(fields) < 3 {
				return Group{}, wire.Unexpected("a list of newsgroups", line)
			}
			if matched, _ := path.Match(filter, strings.ReplaceAll(fields[0], "/", ".")); matched {
				g := Group{Name: fields[0]}
				g.High, _ = strconv.ParseInt(fields[1], 10, 64)
				g.Low, _ = strconv.ParseInt(fields[2], 10, 64)
				return g, nil
			}
		}
		return Group{}, wire.Violationf("the server lists more than %d other newsgroups", maxUnmatched)
	}, nil
}

// A Summary is a line of a group's overview. Its text is as in the article's
// header, so it may hold encoded words.
type Summary struct {
	Number                         int64
	Subject, From, Date, MessageID string
}

// Overview starts to list the articles of the selected group. The result
// returns one for each call, and io.EOF after the last.
func (c *Conn) Overview(g Group) (func() (Summary, error), error) {
	none := func() (Summary, error) { return Summary{}, io.EOF }
	if g.IsEmpty() {
		return none, nil
	}
	span := fmt.Sprintf(" %d-%d", g.Low, g.High)
	_, err := c.do(c.overview+span, 224)
	if c.overview == "OVER" && isUnknownCommand(err) {
		c.overview = "XOVER"
		_, err = c.do(c.overview+span, 224)
	}
	if r := wire.Refused(err); r != nil && (r.Code == 420 || r.Code == 423) { // all have expired
		return none, nil
	}
	if err != nil {
		return nil, err
	}
	next := c.lines()
	return func() (Summary, error) {
		line, err := next()
		if err != nil {
			return Summary{}, err
		}
		fields := strings.SplitN(line, "\t", 6)
		number, err := strconv.ParseInt(strings.TrimSpace(fields[0]), 10, 64)
		if err != nil || number < 0 || len(fields) < 5 {
			return Summary{}, wire.Unexpected("a newsgroup's overview", line)
		}
		return Summary{number, fields[1], fields[2], fields[3], strings.TrimSpace(fields[4])}, nil
	}, nil
}

// lines returns a function that reads the lines of a block, and then io.EOF.
func (c *Conn) lines() func() (string, error) {
	block := bufio.NewScanner(wire.DotReader(c.r))
	block.Buffer(nil, maxListLine)
	return func() (string, error) {
		if block.Scan() {
			return block.Text(), nil
		}
		if errors.Is(block.Err(), bufio.ErrTooLong) {
			return "", wire.Violationf("a line of the list is longer than %d KiB", maxListLine>>10)
		}
		return "", cmp.Or(block.Err(), io.EOF)
	}
}
