package check

import (
	"context"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/language"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// This file says when a permanent redirect is not to be believed. Sites answer so for
// pages that they have dropped, and the old URL is then worth more than the new.

// catchAllLinks is how many different pages must lead to one, for it to stand for none of them.
const catchAllLinks = 10

var (
	frontPath   = patterns.Lazy(`(?i)^(?:/([a-z]{2})(?:[-_][a-z]{2})?)?/?(?:(?:index|default|home|start|welcome)(?:\.\w+)?/?)?$`)
	loginURL    = patterns.Lazy(`(?i)(?:^|[^a-z])(?:log[-_]?(?:in|on)|sign[-_]?(?:in|on)|sso|saml2?|cas|oauth2?|auth|authorize|authwall|idp|shibboleth|consent)(?:$|[^a-z])`)
	missingURL  = patterns.Lazy(`(?i)(?:^|[^a-z0-9])(?:404|not[-_]?found|error|gone|expired|parked|suspended(?:page)?)(?:$|[^a-z0-9])`)
	sessionName = patterns.Lazy(`(?i)[?&;](?:\w*sess\w*|sid|\w*token|signature|x-amz-\w+|expires)=`)
)

// doubtRedirects gives each permanent redirect its Doubt.
func (j *judge) doubtRedirects(ctx context.Context, db store.Reader) error {
	var moved []problemKey
	arrivals := map[*page]map[string]bool{} // the names of the pages that lead there
	for key := range j.problems {
		if end := land(key.target, "").page; key.kind == KindRedirect {
			moved = append(moved, key)
			if arrivals[end] == nil {
				arrivals[end] = map[string]bool{}
			}
			arrivals[end][nameOf(key.target.url)] = true
		}
	}
	for _, key := range moved {
		at := land(key.target, "")
		stored, err := db.PageByID(ctx, at.page.id)
		if err != nil {
			return err
		}
		isCatchAll := len(arrivals[at.page]) >= catchAllLinks && nameOf(key.target.url) != nameOf(at.page.url)
		j.problems[key].Doubt = doubtOf(parsed(key.target.url), &stored, at, isCatchAll)
	}
	return nil
}

// isFrontPath reports whether a path is a site's top, or that of one of its languages.
func isFrontPath(path string) bool {
	m := frontPath().FindStringSubmatch(path)
	if m == nil || m[1] == "" {
		return m != nil
	}
	_, err := language.ParseBase(m[1])
	return err == nil
}

// nameOf returns a URL's last segment, without its extension, and with its query.
func nameOf(url string) string {
	u := parsed(url)
	name := path.Base(strings.TrimSuffix(u.Path(), "/"))
	return strings.ToLower(strings.TrimSuffix(name, path.Ext(name)) + "?" + u.Query())
}

func doubtOf(from weburl.URL, end *store.Page, at landing, isCatchAll bool) string {
	to := parsed(end.URL)
	gains := func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(to.Hostname()+to.RequestTarget()) && !pattern.MatchString(from.Hostname()+from.RequestTarget())
	}
	isFront := func(u weburl.URL) bool { return graph.IsWeb(u) && isFrontPath(u.Path()) }
	folder := strings.TrimSuffix(to.Path(), "index.html")
	below, isBelow := strings.CutPrefix(from.Path(), strings.TrimSuffix(folder, "/")+"/")
	switch home, _, _ := strings.Cut(at.home, "#"); {
	case end.State != store.OK:
		return "its new URL was not found to work"
	case home != at.page.spelling:
		return "it goes on by a temporary redirect"
	case end.Traits&store.LoginForm != 0 || end.Class == store.LoginPage || gains(loginURL()):
		return "it now leads to a login"
	case policy.SpeaksOfMissing(end.Title) || gains(missingURL()):
		return "it now leads to a page that says it is missing"
	case isFront(to) && (!isFront(from) || from.HasQuery() && !to.HasQuery()):
		return "it now leads to a front page"
	case isBelow && !isFrontPath("/"+below) || isCatchAll:
		return "it now leads to a more general page"
	case sessionName().MatchString(at.home) && !sessionName().MatchString(from.String()):
		return "its new URL holds a session or a token"
	case from.Scheme() == "https" && to.Scheme() == "http":
		return "its new URL is not secure"
	}
	return ""
}
