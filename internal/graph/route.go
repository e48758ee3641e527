package graph

import (
	"strings"

	"github.com/wend/wend/weburl"
)

// IDParameter starts the stored fragment of a link that names its anchor as
// docsify does, in the route's query.
const IDParameter = "?id="

// SplitRoute splits a fragment such as "/guide#setup" or "!/guide" into a script's
// route and the anchor in it. The route "/" is the page itself, and is returned as "".
func SplitRoute(fragment string) (route, anchor string) {
	if !strings.HasPrefix(fragment, "/") && !strings.HasPrefix(fragment, "!/") {
		return "", fragment
	}
	route, anchor, _ = strings.Cut(fragment, "#")
	if route == "/" || route == "!/" {
		route = ""
	}
	return route, anchor
}

// RouteOf returns the route in a URL's fragment, or "".
func RouteOf(u weburl.URL) string {
	route, _ := SplitRoute(u.Fragment())
	return route
}

// WithRoute returns a page's URL with a route in the place of any fragment.
func WithRoute(u weburl.URL, route string) weburl.URL {
	if route == "" {
		return u.WithoutFragment()
	}
	u, _ = u.Resolve("#" + route) // any fragment is valid
	return u
}

// WithFragment spells a link to an anchor, by its stored fragment.
func WithFragment(url, fragment string) string {
	switch {
	case fragment == "":
		return url
	case !strings.HasPrefix(fragment, IDParameter):
		return url + "#" + fragment
	case strings.Contains(url, "#"):
		return url + fragment
	}
	return url + "#/" + fragment
}
