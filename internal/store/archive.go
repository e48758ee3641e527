package store

import (
	"fmt"

	"github.com/zeebo/xxh3"
)

// An ArchiveFile is a WARC file that the crawl has written.
type ArchiveFile struct {
	ID     string // that of its first record
	Path   string // where it was last written
	Length int64  // what lies beyond was never committed
}

// A Capture is the record that holds a URL's body.
type Capture struct {
	URL              string // as a Page's
	Target           string // as the record spells it
	RecordID, Date   string
	Code             int
	Location         string // of a redirect
	Digest           string // of the payload
	File             string // an ArchiveFile's ID
	Position, Length int64
	// IsPage says that it is a page's own response, and not one that a browser asked for.
	IsPage bool
}

// CaptureKey is the key under which a URL's capture is stored, since an index
// cannot hold every URL. If two URLs share one, the older is archived once more.
func CaptureKey(url string) int64 { return int64(xxh3.HashString(url)) }

// Records are on their way to the archive. Package archive makes and writes them.
type Records interface {
	Size() int64
}

// A StaleError names the results of a batch that have Records and would be
// dropped. The batch must be archived and committed again without them.
type StaleError struct{ IDs []ID }

func (e *StaleError) Error() string {
	return fmt.Sprintf("%d archived pages are no longer this worker's", len(e.IDs))
}
