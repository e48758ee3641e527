package links

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/weburl"
)

func needMarks(t testing.TB) {
	if !canMark() {
		t.Skip("this processor reads HTML by the plain path only")
	}
}

func TestMarksAreThoseOfEachByte(t *testing.T) {
	needMarks(t)
	random := rand.New(rand.NewPCG(1, 2))
	src := make([]byte, 2*windowSize)
	for i := range src {
		src[i] = byte(random.Uint32())
	}
	m := new(marks)
	for _, start := range []int{0, 1, windowSize + 7, len(src) - blockSize, len(src) - blockSize + 1, len(src)} {
		m.moveTo(src, start)
		for b, isMarked := range map[*bitmap]func(byte) bool{
			&m.opens:  func(c byte) bool { return c == '<' },
			&m.quotes: func(c byte) bool { return c == '"' },
			&m.stops:  func(c byte) bool { return c <= '"' || c == '&' || c == '<' || c >= 0x80 },
		} {
			for i, want := m.end, m.end; i >= start; i-- {
				if i < m.end && isMarked(src[i]) {
					want = i
				}
				if got := start + b.next(i-start); got != want {
					t.Fatalf("in the window at %d, the mark after %d is at %d, want %d", start, i, got, want)
				}
			}
		}
	}
}

// checkSkim compares the fast path with the plain one, on markup that follows enough
// text for skimming to start, and the given amount more.
func checkSkim(t *testing.T, markup string, padding int) {
	page := []byte("<p>" + strings.Repeat("x", minPageText) + "<p>" + strings.Repeat("x", padding) + markup)
	fast, plain := Document{}, Document{scratch: &builder{outline: newOutline()}}
	plain.scratch.outline.marks = nil
	for _, d := range []*Document{&fast, &plain} {
		if err := d.Parse(page, weburl.MustParse("http://a.test/"), "text/html"); err != nil {
			t.Fatal(err)
		}
	}
	f, p := fast.scratch.outline, plain.scratch.outline
	if f.prose != p.prose || !slices.Equal(f.regions, p.regions) {
		t.Fatalf("%q after %d bytes:\nskimming outlines %+v\nwant %+v", markup, padding, f.regions, p.regions)
	}
	fast.scratch, plain.scratch = nil, nil
	if !reflect.DeepEqual(fast, plain) {
		t.Fatalf("%q after %d bytes:\nskimming gives %+v\nwant %+v", markup, padding, fast, plain)
	}
}

var skimPieces = []string{
	`<a href="a">`, `<a href="b" title="c &amp; d">`, `<a class="e" href="">`, `<A href="f&amp;g">`, `<a href=" h">`, "<a", "</a>", "</a>", "</A>",
	"<div", "<td", "<span", "<main", "<_", "<blockquote", ">", ">", "/>", ` class="nav"`, ` id="content"`, ` href="i"`, ` title="`, `"`, ` rel=nofollow`,
	"<div>", "</div>", "<nav>", "</nav>", "<main>", "</main>", "<td>", "<p>", "</p>", "<b>", "</b>", "</_>", "</>", "<img src=j alt=k>",
	"<select>", "</select>", "<svg>", "</svg>", "<template>", "</template>", "<noscript>", "</noscript>", "<script>", "</script>", "<!--", "-->",
	"word", "word", "two words", " ", "\n", "\r", "\r\n", "\x00", "\x01", "é", "\u00a0", "&lt;", "<", strings.Repeat("y", maxText),
}

func TestSkimmingChangesNothing(t *testing.T) {
	needMarks(t)
	tail, n := strings.Repeat(" ", 2*skimMargin), 0
	for markup := range randomTexts(skimPieces, 4000) {
		checkSkim(t, markup, n%blockSize)
		checkSkim(t, markup+tail, 0)
		if n%20 == 0 {
			checkSkim(t, markup+tail, windowSize-n/20)
			checkSkim(t, strings.Repeat(markup, 2*windowSize/len(markup)), 0)
		}
		n++
	}
}

func FuzzSkim(f *testing.F) {
	needMarks(f)
	for markup := range randomTexts(skimPieces, 20) {
		f.Add(markup+strings.Repeat(" ", 2*skimMargin), uint16(0))
		f.Add(markup, uint16(windowSize-blockSize))
	}
	f.Fuzz(func(t *testing.T, markup string, padding uint16) { checkSkim(t, markup, int(padding)) })
}
