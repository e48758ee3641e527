// Package rendering is the contract between a crawl, which decides what is rendered
// and answers every request, and package render, which drives the browser. It lets
// a program import the one without linking the other.
package rendering

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// ErrUnavailable means that there is no browser that works, so no page can be rendered.
var ErrUnavailable = errors.New("cannot render")

// The rel values of the links that stand for a page's troubles. Their text is the reason.
const (
	RelHeld   = "wend:held"
	RelFailed = "wend:failed" // a script or a style
	RelData   = "wend:data"   // a request for data that failed
)

// A Renderer runs pages' scripts. It is safe for concurrent use.
type Renderer interface {
	// Render returns a view even of a page that fails. An error is the context's,
	// or wraps ErrUnavailable. Load is not called once Render has returned.
	Render(context.Context, *Job) (*View, error)
}

// A Job is one page.
type Job struct {
	URL      string // http or https
	Document Response
	// App, unless it is zero, is the same for pages that one running application
	// can show. The renderer may then move between them without loading anything.
	App uint64
	// Load answers a request of the page's. A nil response refuses it. It is called concurrently.
	Load func(context.Context, Request) (*Response, *Trouble)
	// Timeout starts once the page has a tab. Waited says how much time does not count.
	Timeout time.Duration
	Waited  func() time.Duration
}

// A Kind is what a request is for.
type Kind uint8

// The kinds.
const (
	Script Kind = iota
	Style
	Data
	Navigation // the page would leave
	Other
)

// A Request is what a page asks for.
type Request struct {
	Kind              Kind
	Method, URL, Body string
	Header            http.Header
}

// A Response is an HTTP response with no content coding.
type Response struct {
	Code   int
	Header http.Header
	Body   []byte
}

// An Outcome is how a request went wrong.
type Outcome uint8

// The outcomes.
const (
	Held       Outcome = iota // it was not sent, or not as the page wanted
	Missing                   // the server says that there is no such thing
	Failed                    // it is broken in another way
	Doubtful                  // no verdict could be had
	Redirected                // it is a Navigation, which the crawl follows as a link
)

// A Trouble is a request that did not go as the page wanted.
type Trouble struct {
	Request
	Outcome Outcome
	Reason  string
}

// A View is a page once it has settled.
type View struct {
	URL string // where its scripts have left it
	// HTML is the live document, with its shadow roots declared. It is empty if the page could not be read.
	HTML string
	// Anchors leave out the ids in shadow roots, which no fragment can reach.
	Anchors  []string
	Troubles []Trouble
	// IDParameter says that a route names its anchor as "?id=", as in docsify.
	IDParameter bool
	// HasRouter says that the page listens for moves in its history.
	HasRouter bool
	// InPlace says that the page was reached without loading it.
	InPlace bool
	// Fault says why the view may be incomplete, or is empty.
	Fault string
}
