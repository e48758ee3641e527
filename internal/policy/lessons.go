package policy

import (
	"strconv"
	"strings"
	"sync"

	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// The key of a lesson is one of these, and then its subject. They are stored.
const (
	logoutLesson  = "logout "  // URL: a link's text has said that it logs out
	loginLesson   = "login "   // host: the URL of a page that had a link to log out
	sessionLesson = "session " // host: the places in its URLs that hold a session id
	missingLesson = "missing " // kind of URL: how a made-up one answers
	noindexLesson = "noindex " // host: its real pages say noindex too
	trustLesson   = "trust "   // host and pattern: its URLs are real pages
	seriesLesson  = "series "  // series: the highest number that may be fetched unasked
	scriptsLesson = "scripts " // a set of them: whether they add links
	renderLesson  = "render "  // URL: it lacks an anchor that its scripts may add

	yes = "yes"
)

// lessons hold what the crawl has learned. They are safe for concurrent use.
type lessons struct {
	mu     sync.RWMutex
	values map[string]string
}

// Learn applies lessons, whether they are this worker's or were read from the store.
func (r *Rules) Learn(learned ...store.Lesson) {
	r.lessons.mu.Lock()
	defer r.lessons.mu.Unlock()
	if r.lessons.values == nil {
		r.lessons.values = map[string]string{}
	}
	for _, l := range learned {
		r.lessons.values[l.Key] = l.Value
		if strings.HasPrefix(l.Key, sessionLesson) {
			r.knowsSessions.Store(true)
		}
		if strings.HasPrefix(l.Key, sessionLesson) || strings.HasPrefix(l.Key, logoutLesson) {
			r.version.Add(1)
		}
	}
}

// Lesson returns the value of a lesson, or "".
func (r *Rules) Lesson(key string) string {
	r.lessons.mu.RLock()
	defer r.lessons.mu.RUnlock()
	return r.lessons.values[key]
}

func yesOrNo(key string, isSo bool) store.Lesson {
	if isSo {
		return store.Lesson{Key: key, Value: yes}
	}
	return store.Lesson{Key: key}
}

// NoIndexLesson says whether noindex means nothing on a host.
func NoIndexLesson(host string, ignored bool) store.Lesson {
	return yesOrNo(noindexLesson+host, ignored)
}

// TrustLesson says whether the URLs of a pattern are real pages, and so need no sampling.
func TrustLesson(host, pattern string, trusted bool) store.Lesson {
	return yesOrNo(trustLesson+host+pattern, trusted)
}

func (r *Rules) trusts(u weburl.URL) bool {
	return r.Lesson(trustLesson+u.Host()+shape.Pattern(u)) != ""
}

// SeriesLesson says how far a series of pages may be followed before the next review.
func SeriesLesson(series string, highest int) store.Lesson {
	return store.Lesson{Key: seriesLesson + series, Value: strconv.Itoa(highest)}
}

func (r *Rules) seriesAllows(series string, number int) bool {
	highest, err := strconv.Atoi(r.Lesson(seriesLesson + series))
	return err == nil && number <= highest
}

// LoginLesson names a page on which the crawl was seen to be logged in.
func LoginLesson(page weburl.URL) store.Lesson {
	return store.Lesson{Key: loginLesson + page.Host(), Value: page.String()}
}

// LoggedInPage returns the page of a host's LoginLesson, or the zero URL.
func (r *Rules) LoggedInPage(host string) weburl.URL {
	page, _ := weburl.Parse(r.Lesson(loginLesson + host))
	return page
}
