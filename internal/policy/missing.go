package policy

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// A MissingPage is how a site answered a made-up URL. The zero value stands for
// an error, which is how a site should answer. Its JSON is stored.
type MissingPage struct {
	URL         string   `json:"url,omitempty"`
	Beside      string   `json:"beside,omitempty"`   // the page that it was made up from
	Location    string   `json:"location,omitempty"` // if it redirected
	Title       string   `json:"title,omitempty"`
	Fingerprint uint64   `json:"fingerprint,omitempty"`
	Words       []uint32 `json:"words,omitempty"`
	// SaysSo and TitleSaysSo report that its text, or its title, speaks of a missing page.
	SaysSo      bool `json:"says_so,omitempty"`
	TitleSaysSo bool `json:"title_says_so,omitempty"`
}

// MissingKind returns the kind of a page's URL, within which a site is taken to
// answer alike for all that it lacks. All of a host's static files are of one kind.
func MissingKind(u weburl.URL, static bool) string {
	switch {
	case u.HasQuery():
		return u.Host() + shape.Pattern(u)
	case static:
		return u.Host()
	}
	folder, _, inFolder := strings.Cut(strings.Trim(u.Path(), "/"), "/")
	if !inFolder || strings.ContainsAny(folder, "0123456789") {
		folder = ""
	}
	return u.Host() + "/" + folder
}

// MissingLesson records how a kind of URL answers when it is made up.
func MissingLesson(kind string, answer *MissingPage) store.Lesson {
	text, _ := json.Marshal(answer) // plain data cannot fail
	return store.Lesson{Key: missingLesson + kind, Value: string(text)}
}

// MissingPage returns what a MissingLesson recorded, or nil if there is none.
func (r *Rules) MissingPage(kind string) *MissingPage {
	var answer MissingPage
	if json.Unmarshal([]byte(r.Lesson(missingLesson+kind)), &answer) != nil {
		return nil
	}
	return &answer
}

// HidesMissingPages reports whether any made-up URL has been answered without an error.
func (r *Rules) HidesMissingPages() bool {
	r.lessons.mu.RLock()
	defer r.lessons.mu.RUnlock()
	for key, value := range r.lessons.values {
		if strings.HasPrefix(key, missingLesson) && value != "{}" {
			return true
		}
	}
	return false
}

// IsFrontPage reports whether a URL is the top of its host, or one of the starts.
func (r *Rules) IsFrontPage(u weburl.URL) bool {
	top := !u.HasQuery() && (u.Path() == "/" || strings.HasPrefix(u.Path(), "/index.") && strings.Count(u.Path(), "/") == 1)
	return top || slices.ContainsFunc(r.StartURLs, func(start weburl.URL) bool { return start.Host() == u.Host() && graph.Identity(start) == u })
}

var speaksOfMissing = patterns.Lazy(`(?i)\b404\b|not\s+(?:be\s+)?found|no\s+such|(?:not|n.{1,6}t)\s+(?:yet\s+)?(?:exist|find)|nothing\s+(?:here|found)|` +
	`no\s+longer|oops|nicht\s+gefunden|existiert\s+nicht|introuvable|no\s+(?:se\s+)?encontr|non\s+trovat|niet\s+gevonden`)

// SpeaksOfMissing reports whether a text has the words of a page for a missing one.
func SpeaksOfMissing(text string) bool { return speaksOfMissing().MatchString(text) }
