// Package prospero is a client for version 5 of the Prospero directory
// protocol, which runs over UDP.
package prospero

import (
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/internal/wire"
)

const (
	firstRetryDelay = time.Second
	maxTokens       = 1 << 20
)

// A Client sends requests to one server, one at a time. The text of a refusal
// starts with the server's word for it, such as NOT-FOUND.
type Client struct {
	conn    net.Conn
	timeout time.Duration
	serial  byte
}

// NewClient returns a client that sets conn's read deadlines, and gives up when
// nothing new has arrived for as long as timeout.
func NewClient(conn net.Conn, timeout time.Duration) *Client {
	return &Client{conn: conn, timeout: timeout, serial: byte(rand.N(255))}
}

// An Object is something on a server.
type Object struct {
	Host    string
	Port    int // 0 for the default
	Name    string
	Version string // empty for the current one
}

// A Link is an entry in a directory.
type Link struct {
	Label  string
	Target string // FILE, DIRECTORY, SYMBOLIC, EXTERNAL and so on
	Object Object
}

// An Attribute is a fact about an object.
type Attribute struct {
	Name  string
	Value []string
}

// Forwarded is the error for an object that has moved.
type Forwarded struct{ To Object }

func (*Forwarded) Error() string { return "the object has moved" }

// List returns a directory's links. A file and a missing name are both refused
// as NOT-A-DIRECTORY.
func (c *Client) List(name string) ([]Link, error) {
	lines, err := c.ask("DIRECTORY ASCII " + quote(name) + "\nLIST '' COMPONENTS\n")
	var links []Link
	for _, line := range lines {
		if line[0] == "LINK" && len(line) >= 9 {
			links = append(links, Link{Target: line[2], Label: line[3], Object: readObject(line[4:])})
		}
	}
	return links, err
}

// Attributes returns an object's attributes, apart from its contents.
func (c *Client) Attributes(name, version string) ([]Attribute, error) {
	return c.objectInfo("#ALL", name, version)
}

// Contents returns an object's bytes, if the server hands them over itself.
func (c *Client) Contents(name, version string) (contents string, ok bool, err error) {
	attributes, err := c.objectInfo("CONTENTS", name, version)
	for _, a := range attributes {
		if a.Name == "CONTENTS" && len(a.Value) == 2 && a.Value[0] == "DATA" {
			return a.Value[1], true, nil
		}
	}
	return "", false, err
}

func (c *Client) objectInfo(wanted, name, version string) ([]Attribute, error) {
	if version == "" {
		version = "0"
	}
	lines, err := c.ask("GET-OBJECT-INFO " + wanted + " ASCII " + quote(name) + " " + quote(version) + "\n")
	var attributes []Attribute
	for _, line := range lines {
		if line[0] == "ATTRIBUTE" && len(line) >= 5 {
			attributes = append(attributes, Attribute{line[3], line[5:]})
		}
	}
	return attributes, err
}

// readObject reads five tokens: host type, host, name type, name and version.
func readObject(tokens []string) Object {
	o := Object{Name: tokens[3]}
	o.Host, o.Port = SplitHost(tokens[1])
	if tokens[4] != "0" {
		o.Version = tokens[4]
	}
	return o
}

// SplitHost reads "HOST" or "HOST(PORT)".
func SplitHost(token string) (host string, port int) {
	host, rest, _ := strings.Cut(token, "(")
	number, _ := strconv.ParseUint(strings.TrimSuffix(rest, ")"), 10, 16)
	return strings.ToLower(host), int(number)
}

func (c *Client) ask(commands string) ([][]string, error) {
	text, err := c.roundTrip("VERSION 5\nAUTHENTICATE '' UNAUTHENTICATED guest\n" + commands)
	if err != nil {
		return nil, err
	}
	return parseResponse(text)
}

func parseResponse(text []byte) ([][]string, error) {
	lines, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	known := len(lines) == 0
	for _, line := range lines {
		switch line[0] {
		case "FAILURE":
			return nil, &wire.Refusal{Text: strings.Join(line[1:], " ")}
		case "ERROR", "VERSION-NOT-SUPPORTED":
			return nil, &wire.Refusal{Text: strings.Join(line, " ")}
		case "FORWARDED":
			if len(line) >= 6 {
				return nil, &Forwarded{readObject(line[1:])}
			}
		case "LINK", "ATTRIBUTE", "NONE-FOUND":
			known = true
		}
	}
	if !known {
		return nil, wire.Unexpected("Prospero", string(text))
	}
	return lines, nil
}

func quote(token string) string {
	if token != "" && !strings.ContainsAny(token, " \t\r\n'") {
		return token
	}
	return "'" + strings.ReplaceAll(token, "'", "''") + "'"
}

// tokenize splits text into lines of at least one token. A quote turns quoting
// on or off anywhere in a token, and inside quotes two stand for one.
func tokenize(text []byte) ([][]string, error) {
	var (
		lines           [][]string
		line            []string
		token           []byte
		inToken, quoted bool
		count           int
	)
	text = append(text, '\n')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'' && quoted && text[i+1] == '\'':
			token = append(token, c)
			i++
		case c == '\'':
			inToken = true
			quoted = !quoted
		case quoted || c != ' ' && c != '\t' && c != '\n':
			inToken = true
			token = append(token, c)
		default:
			if inToken {
				count++
				if count > maxTokens {
					return nil, wire.Violationf("the Prospero response has more than %d words", maxTokens)
				}
				line = append(line, string(token))
				token = token[:0]
				inToken = false
			}
			if c == '\n' && line != nil {
				lines = append(lines, line)
				line = nil
			}
		}
	}
	if quoted {
		return nil, wire.Violation("the Prospero response ends inside quotes")
	}
	return lines, nil
}
