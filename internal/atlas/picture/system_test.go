package picture

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/testkit/graphtest"
	"github.com/wend/wend/internal/testkit/testenv"
)

func installedFonts(t *testing.T) *systemFonts {
	t.Helper()
	s := scanSystemFonts()
	for _, r := range "地عשह" {
		if s == nil || !s.shape(plain, string(r)).complete {
			testenv.Missing(t, "needs a font with %c, as in Debian's fonts-noto-core and fonts-noto-cjk", r)
		}
	}
	return s
}

func TestSystemFontsAreNotScannedForLatin(t *testing.T) {
	t.Parallel()
	s := sheetOf(t, graphtest.Shapes()["ten pages"])
	_, err := writePNG(io.Discard, s.Map, s.land, func() *systemFonts {
		t.Error("the fonts were scanned")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamagedFontsArePassedOver(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string][]byte{"empty.ttf": nil, "cut.otf": plain.file()[:300], "whole.TTF": plain.file()} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found := findFonts([]string{"", filepath.Join(folder, "missing"), folder})
	if len(found) != 1 {
		t.Fatalf("found %d fonts, want 1", len(found))
	}
	if newSystemFonts(found).shape(bold, "地図").complete {
		t.Error("a script that no font has counts as drawn")
	}
}

func TestPNGUsesSystemFonts(t *testing.T) {
	installedFonts(t)
	s := sheetOf(t, graphtest.Parse("https://example.org/; 地図"))
	if replaced, err := PNG(io.Discard, s.Map, s.land); replaced || err != nil {
		t.Error(replaced, err)
	}
}

func TestShapedLinesFillTheirWidth(t *testing.T) {
	s := installedFonts(t)
	for f := range faces {
		for _, words := range []string{"東京 Tower", "القاهرة", "ירושלים", "नई दिल्ली"} {
			line := s.shape(f, words)
			box := plane.Bounds(slices.Concat(line.outline(text{size: 1})...))
			if !line.complete || box.Min.X < -0.2 || box.Max.X > line.width+0.2 || box.Size().X < 0.8*line.width || box.Min.Y > -0.4 {
				t.Errorf("%s in face %d: complete is %t, and %v is drawn in a width of %v", words, f, line.complete, box, line.width)
			}
		}
	}
	if s.shape(plain, "地\U000e0fff\U0010fffd").complete {
		t.Error("a character that no font has counts as drawn")
	}
}

func TestArabicLettersAreJoined(t *testing.T) {
	s := installedFonts(t)
	alone := s.shape(plain, "ع").glyphs[0].id
	if slices.ContainsFunc(s.shape(plain, "ععع").glyphs, func(g placedGlyph) bool { return g.id == alone }) {
		t.Error("a letter in a word has the form that it has alone")
	}
}

func TestRunsAreInVisualOrder(t *testing.T) {
	s := installedFonts(t)
	for words, want := range map[string][]string{
		"אב Go גד":    {" גד", "Go", "אב "},
		"Go אב 12 גד": {"Go ", " גד", "12", "אב "},
	} {
		var got []string
		for _, run := range s.runs(plain, []rune(words)) {
			got = append(got, string(run.Text[run.RunStart:run.RunEnd]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+q: got %+q, want %+q", words, got, want)
		}
	}
}
