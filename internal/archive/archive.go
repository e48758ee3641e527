// Package archive keeps a crawl's responses in WARC files, and answers requests
// from such files.
//
// A visit makes a [Recording], and compresses it to an [Entry] on its own goroutine.
// The [Writer] appends a batch's entries and syncs them before the batch is committed,
// and the database holds each file's length. Whatever lies beyond that after a crash is
// cut off, so the archive and the graph never differ.
//
// [Open] indexes archives, whoever wrote them, and [Archive.Send] answers from them.
package archive

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// The fields that wend adds to a record's header. Other programs pass over them.
const (
	// fieldPage is the page's URL in the graph, where the request spelled it otherwise.
	fieldPage = "Wend-Page"
	// fieldHolds says what a metadata record's block is.
	fieldHolds = "Wend-Holds"
	// fieldCode is the code of a protocol other than HTTP.
	fieldCode = "Wend-Code"
	// fieldSize is the size that such a server announced.
	fieldSize = "Wend-Size"
	// fieldUntyped says that it named no media type, though the record must have one.
	fieldUntyped = "Wend-Untyped"
)

// The values of fieldHolds.
const (
	holdsOutcome  = "outcome"  // what became of a URL that gave no body to keep
	holdsSettings = "settings" // the crawl's, as JSON
	holdsLessons  = "lessons"  // as a JSON array
	holdsEnd      = "end"      // nothing; all before it was committed, and its run has ended
)

// originalPrefix goes before the name of a header field that is no longer true of
// the stored body, as it does in the Wayback Machine.
const originalPrefix = "X-Archive-Orig-"

// IsName reports whether a file is named as an archive.
func IsName(name string) bool { return Stem(name) != name }

// Stem returns an archive's name without its extension, and any other name as it is.
func Stem(name string) string {
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".wacz") {
		return strings.TrimSuffix(name, extension)
	}
	stem, _ := splitName(name)
	return stem
}

// PathOf returns the path of a local file that is named as an archive.
func PathOf(u weburl.URL) (string, bool) {
	path, err := u.FilePath()
	return path, err == nil && IsName(path) && !folder.IsFolder(path)
}

// splitName returns a WARC file's name without its extension, which is "" for any other.
func splitName(name string) (stem, extension string) {
	for _, known := range []string{".warc.gz", ".warc"} {
		if at := len(name) - len(known); at >= 0 && strings.EqualFold(name[at:], known) {
			return name[:at], name[at:]
		}
	}
	return name, ""
}

// A Failure is why an archive has no response for a URL, or only a part of one.
type Failure struct {
	store.Verdict
	Code int
	// Unrequested says that the crawl which wrote the archive judged the URL without a request.
	Unrequested bool
}

func (f *Failure) Error() string { return f.Reason }

func notArchived(reason string) *Failure {
	return &Failure{Verdict: store.Verdict{State: store.Unverified, Cause: store.NotArchived, Reason: reason}}
}

func addVerdict(fields *warc.Fields, p *store.Page) {
	fields.Add("Wend-State", p.State.String())
	fields.Add("Wend-Cause", strconv.Itoa(int(p.Cause)))
	fields.Add("Wend-Reason", p.Reason)
	if p.FetchedAt.IsZero() {
		fields.Add("Wend-Unrequested", "true")
	}
}

// failureIn reverses addVerdict. It returns nil unless the fields tell of a failure.
func failureIn(fields warc.Fields) *Failure {
	for _, state := range []store.State{store.Broken, store.Unverified, store.Blocked} {
		if fields.Get("Wend-State") == state.String() {
			cause, _ := strconv.ParseUint(fields.Get("Wend-Cause"), 10, 8) // no cause is safe
			verdict := store.Verdict{State: state, Cause: store.Cause(cause), Reason: policy.ShortText(fields.Get("Wend-Reason"))}
			return &Failure{verdict, int(number(fields, fieldCode, 0)), fields.Get("Wend-Unrequested") != ""}
		}
	}
	return nil
}

func number(fields warc.Fields, name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(fields.Get(name), 10, 64); err == nil {
		return n
	}
	return otherwise
}
