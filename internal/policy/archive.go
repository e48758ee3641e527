package policy

import (
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// Require queues a target that a page needs to be shown, where the scope or the limit
// on depth would leave it out of an archive. Link is the URL as the page has it.
func (r *Rules) Require(t *store.Target, from *Source, link weburl.URL) {
	mayLack := t.State == store.Pending || t.Cause == store.OutOfScope || t.Cause == store.NotIncluded || t.Cause == store.HasQuery
	u, err := weburl.Parse(t.URL)
	if !mayLack || err != nil || r.isExample(u) && !r.IsOwn(u) || r.Offline && !r.IsOwn(u) {
		return
	}
	if how, _ := r.Treat(u, 0); how == Follow && r.MaxDepth == nil || how != Follow && graph.IsLocal(u) {
		return
	}
	required := *from
	required.Role |= store.Requisite
	kinds := t.Kinds
	*t = r.Target(&required, link.WithoutFragment())
	t.Kinds = kinds
}

// ReadsArchive reports whether archives answer in place of the network.
func (r *Rules) ReadsArchive() bool { return r.options.Archived != nil }

// IsArchived reports whether they answer for a normalized URL.
func (r *Rules) IsArchived(u weburl.URL) (answers bool) {
	if r.ReadsArchive() {
		answers, _ = r.options.Archived(u)
	}
	return answers
}

func (r *Rules) hasArchivedBody(u weburl.URL) bool {
	_, hasBody := r.options.Archived(u)
	return hasBody
}
