package folder

import (
	"net/http"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// AppFor returns the page of the application that would be served for a route that
// has no file: the one that the host's rules name, or else an empty shell at the top.
func (s *Sites) AppFor(u weburl.URL) (page weburl.URL, found bool) {
	if !graph.IsLocal(u) {
		return page, false
	}
	u = u.WithoutFragment()
	if a := s.actionFor(u); a.Status != 0 {
		if a.Status == http.StatusOK && graph.IsLocal(a.to) && format.ByName(u.Path()) == "" {
			page = s.File(a.to.WithoutFragment(), true)
		}
		return page, format.ByName(page.Path()) == format.HTML
	}
	if f := s.Of(u); f == nil || !f.Built || format.ByName(u.Path()) != "" || s.exists(u) {
		return page, false
	}
	page = s.File(s.rootFor(u, true), true)
	return page, s.shells.get(page.String(), func() bool {
		path, _ := page.FilePath()
		doc, _ := links.Parse(generator.ReadText(path), page, format.HTML+"; charset=utf-8") // reading HTML never fails
		return doc.Shell
	})
}

// Root returns the folder that "/" means in a built page.
func (s *Sites) Root(page weburl.URL) weburl.URL { return s.rootFor(page, true) }
