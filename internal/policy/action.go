package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

const logoutWords = `(?:log|sign)[-_ ]?(?:me[-_ ]?)?(?:out|off)|end[-_]?session|abmelden|ausloggen|d[eé]connexion|cerrar[-_ ]?sesi[oó]n|uitloggen`

var (
	// logoutName matches a segment, a parameter's name or its value. A prefix of
	// one word is allowed, as in "Special:UserLogout", but not a sentence.
	logoutName = patterns.Lazy(`(?i)^(?:\w+[:./])*[_+]?(?:[a-z]{2,12}[-_]?)?(?:` + logoutWords + `)(?:[-_]?(?:user|now|all|action))?(?:\.\w{2,6})?$`)
	logoutText = patterns.Lazy(`(?i)^\W*(?:` + logoutWords + `|se d[eé]connecter)(?:\W*$| [(\[])`)

	tokenName = patterns.Lazy(`(?i)token|nonce|sectok|[cx]srf|sesskey|form_?key|securityid|authenticity`)
	// cursorName matches the tokens that only say where a list goes on.
	cursorName = patterns.Lazy(`(?i)page|next|prev|continu|cursor|resumption`)

	destroys = patterns.Lazy(`(?i)(?:^|[^a-z])(?:delete|del|remove|destroy|drop|trash|purge|revert|rollback|unsubscribe|ban)(?:$|[^a-z]|comment|post|page|user|item)`)
	changes  = patterns.Lazy(`(?i)(?:^|[^a-z])(?:un)?(?:add|approve|vote|upvote|downvote|like|watch|subscribe|follow|lock|publish|spam|` +
		`restore|undo|reset|activate|deactivate|enable|disable|toggle|mark|move|save|update|cancel|close|accept|confirm)(?:$|[^a-z]|comment|post|page|user|item|read|tocart)`)
)

func actionVerdict(what string) store.Verdict {
	return store.Verdict{State: store.Skipped, Cause: store.Action, Reason: what + " (--allow-actions)"}
}

// actionOf returns why requesting a URL may change something, or the zero verdict.
// It must go by the URL alone, since one request does the damage.
func (r *Rules) actionOf(u weburl.URL) store.Verdict {
	if r.AllowActions || !graph.IsWeb(u) {
		return store.Verdict{}
	}
	loggedIn := r.isLoggedIn(u)
	hasParams := u.HasQuery() || strings.Contains(u.Path(), ";")
	if !loggedIn && !hasParams && format.ByName(u.Path()) != "" {
		return store.Verdict{} // a manual's page about logging out, say
	}
	if r.logsOut(u, loggedIn) {
		return actionVerdict("it logs out")
	}
	if !hasParams && !loggedIn && !hasRandomSegment(u.Path()) {
		return store.Verdict{}
	}
	switch a := readAction(u); {
	case a.token && (a.verb || a.selects || loggedIn && !format.Is(format.ByName(u.Path()), format.Download|format.Supporting)), a.random && a.verb:
		return actionVerdict("it acts with a filled-in token")
	case loggedIn && a.destroys:
		return actionVerdict("it may delete or undo something")
	}
	return store.Verdict{}
}

func hasRandomSegment(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if shape.LooksRandom(segment) {
			return true
		}
	}
	return false
}

// IsLogout reports whether a link would log out, by its URL or by its text.
func IsLogout(u weburl.URL, text string) bool {
	return namesLogout(u) || logoutText().MatchString(text)
}

// WithholdLogout skips a target if only its link's text shows that it would end the
// crawl's login. The lesson keeps other links to it from being followed.
func (r *Rules) WithholdLogout(t *store.Target, text string) (store.Lesson, bool) {
	if !r.Credentials || r.AllowActions || t.State != store.Pending || !logoutText().MatchString(text) {
		return store.Lesson{}, false
	}
	// In the main text, a link to a file is more likely a manual's page about it.
	if u, err := weburl.Parse(t.URL); err != nil || !r.IsOwn(u) || !graph.IsWeb(u) || !t.Template && format.ByName(u.Path()) != "" {
		return store.Lesson{}, false
	}
	t.Withhold(actionVerdict("it logs out"))
	return store.Lesson{Key: logoutLesson + t.URL, Value: yes}, true
}

func (r *Rules) logsOut(u weburl.URL, loggedIn bool) bool {
	return namesLogout(u) || loggedIn && r.Lesson(logoutLesson+u.String()) != ""
}

func namesLogout(u weburl.URL) bool {
	// The regular expression is slow, and few URLs have any of its words.
	target := strings.ToLower(u.RequestTarget())
	if !slices.ContainsFunc([]string{"out", "off", "ses", "abmelden", "loggen", "connexion"}, func(part string) bool { return strings.Contains(target, part) }) {
		return false
	}
	if format.Is(format.ByName(u.Path()), format.Download|format.Supporting) {
		return false // an icon, or a script
	}
	segments, _, _ := strings.Cut(u.Path(), ";")
	names := strings.Split(segments, "/")
	for p := range shape.Params(u) {
		names = append(names, p.Name, p.Value)
	}
	return slices.ContainsFunc(names, func(name string) bool { return logoutName().MatchString(weburl.Unescape(name)) })
}

// An action is what a URL says of its effects.
type action struct {
	token    bool // a parameter that is named like one is filled in
	random   bool // some segment or value could be one
	selects  bool // it has a parameter such as "action"
	verb     bool // it names a change
	destroys bool // it names the loss of one thing
}

func readAction(u weburl.URL) (a action) {
	segments := strings.Split(strings.Trim(u.Path(), "/"), "/")
	for i, segment := range segments {
		word := strings.TrimSuffix(segment, path.Ext(segment))
		a.random = a.random || shape.LooksRandom(word) && len(word) >= 16 && !shape.IsHash(word) || len(word) == 32 && shape.IsHash(word)
		if strings.Count(word, "-")+strings.Count(word, "_") > 1 {
			continue // the title of an article
		}
		a.verb = a.verb || destroys().MatchString(word) || changes().MatchString(word)
		isNumbered := func(at int) bool {
			return at >= 0 && at < len(segments) && strings.Trim(segments[at], "0123456789") == ""
		}
		a.destroys = a.destroys || destroys().FindString(word) == word && word != "" && (isNumbered(i-1) || isNumbered(i+1) || i == len(segments)-1 && u.HasQuery())
	}
	for p := range shape.Params(u) {
		a.token = a.token || p.Value != "" && tokenName().MatchString(p.Name) && !cursorName().MatchString(p.Name)
		a.random = a.random || shape.LooksRandom(p.Value) && !p.Identifies() && len(p.Name) > 2 || p.Name == "k" && shape.LooksRandom(p.Value)
		word := p.Name
		if p.Selects() {
			word = p.Value
			a.selects = a.selects || !slices.Contains([]string{"view", "show", "get", "download"}, word) && !slices.Contains([]string{"format", "type", "view", "tab", "feed"}, p.Name)
		}
		a.verb = a.verb || destroys().MatchString(word) || changes().MatchString(word)
		a.destroys = a.destroys || destroys().MatchString(word)
	}
	return a
}
