package links

import (
	"testing"

	"github.com/wend/wend/internal/format"
)

func TestTheTableOfFormatsAndTheReadersAgree(t *testing.T) {
	for _, mediaType := range format.All() {
		if hasReader := readerFor(mediaType) != nil; hasReader != format.Is(mediaType, format.Readable) {
			t.Errorf("%s: it is %v that it has a reader, and the table says otherwise", mediaType, hasReader)
		}
	}
	for _, name := range []string{"a.adoc", "a.MDX", "a.opml", "a.tab", "dir/gophermap", "a.html"} {
		if got, want := Detect(name, nil), format.ByName(name); got == "" || got != want {
			t.Errorf("%s is %q to the readers and %q in the table", name, got, want)
		}
	}
}
