package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/prospero"
	"github.com/wend/wend/scheme"
)

// defaultProsperoTimeout stands in for a Timeout of zero, since over UDP a server
// that is gone looks like one that is slow.
const defaultProsperoTimeout = 30 * time.Second

func (c *Client) sendProspero(ctx context.Context, req Request, v scheme.Prospero) (*Response, error) {
	resp, err := c.withConn(ctx, "udp", v.Host, v.Port, func(conn net.Conn) (*Response, error) {
		server := prospero.NewClient(conn, cmp.Or(c.Timeout, defaultProsperoTimeout))
		resp, err := listProspero(server, v)
		if r := wire.Refused(err); r != nil && textContains(r, "not-a-directory") {
			return getProsperoObject(server, req, v)
		}
		return resp, err
	})
	if moved, ok := errors.AsType[*prospero.Forwarded](err); ok {
		return redirectTo(prosperoView(moved.To), "forwarded")
	}
	return refusalToResponse(prosperoStatus)(resp, err)
}

func prosperoView(o prospero.Object) scheme.Prospero {
	return scheme.Prospero{Host: o.Host, Port: o.Port, Name: o.Name, Version: o.Version}
}

func listProspero(server *prospero.Client, v scheme.Prospero) (*Response, error) {
	links, err := server.List(v.Name)
	slices.SortStableFunc(links, func(a, b prospero.Link) int { return strings.Compare(a.Label, b.Label) })
	entries := make([]listEntry, len(links))
	for i, link := range links {
		if link.Target == "DIRECTORY" {
			link.Label += "/"
		}
		entries[i] = listEntry{prosperoView(link.Object), link.Label}
	}
	return listingOf(entries), err
}

// getProsperoObject answers with the object's contents if the server has them,
// or else with a redirect to its FTP copy, or else with its attributes.
func getProsperoObject(server *prospero.Client, req Request, v scheme.Prospero) (*Response, error) {
	contents, ok, err := server.Contents(v.Name, v.Version)
	if ok || err != nil {
		return inMemory(req, format.ByName(v.Name), "", []byte(contents)), err
	}
	attributes, err := server.Attributes(v.Name, v.Version)
	var text []byte
	for _, a := range attributes {
		// An access method is its name, a host's type and name, and a file's type and name.
		if a.Name == "ACCESS-METHOD" && len(a.Value) >= 5 && a.Value[0] == "AFTP" {
			host, port := prospero.SplitHost(cmp.Or(a.Value[2], v.Host))
			names := strings.Split(strings.TrimPrefix(cmp.Or(a.Value[4], v.Name), "/"), "/")
			last := len(names) - 1
			return redirectTo(scheme.FTP{Host: host, Port: port, Directories: names[:last], File: names[last]}, "served by FTP")
		}
		text = fmt.Appendf(text, "%s: %s\n", a.Name, strings.TrimSpace(strings.Join(a.Value, " ")))
	}
	return inMemory(req, "text/plain", "", text), err
}

func prosperoStatus(r *wire.Refusal) Status {
	switch word, _, _ := strings.Cut(r.Text, " "); word {
	case "NOT-FOUND":
		return NotFound
	case "NOT-AUTHORIZED", "AUTHENTICATION-REQUIRED":
		return Denied
	case "SERVER-FAILED":
		return Failed
	}
	return Refused
}
