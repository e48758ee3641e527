package visit

import (
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/weburl"
)

// folderOrigin is where the browser takes a local folder to be served.
const folderOrigin = "https://folder.wend.invalid"

// A place translates between a page's URLs and the browser's, which differ for a
// local file: a page at a file URL could load neither modules nor data.
type place struct {
	root weburl.URL // the folder that folderOrigin stands for, or zero
}

func (p place) inBrowser(u weburl.URL) weburl.URL {
	if !graph.IsLocal(u) {
		return u.WithoutCredentials()
	}
	path := strings.TrimPrefix(u.WithoutFragment().String(), p.root.String())
	if folder, isIndex := strings.CutSuffix("/"+path, "/index.html"); isIndex {
		path = strings.TrimPrefix(folder+"/", "/")
	}
	served, _ := weburl.Parse(folderOrigin + "/" + path) // a file URL's path is a valid one
	return graph.WithRoute(served, u.Fragment())
}

// reference returns what leads to a URL of the browser's from the page.
func (p place) reference(u weburl.URL) string {
	if rest, inFolder := strings.CutPrefix(u.String(), folderOrigin+"/"); inFolder && !p.root.IsZero() {
		return "/" + strings.TrimLeft(rest, "/")
	}
	return u.String()
}

// outside returns what a URL of the browser's stands for.
func (p place) outside(u weburl.URL) weburl.URL {
	if ref := p.reference(u); ref[0] == '/' {
		u, _ = p.root.Resolve("." + ref) // a path is a valid reference
	}
	return u
}
