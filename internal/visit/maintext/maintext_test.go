package maintext

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var sameTexts = [][]string{
	{"9:05", "23:59:59", "4:01 p.m.", "12:00:00.123 UTC", "04:01 (UTC)", "04:01:27 +0100"},
	{"2026-12-29T04:01:27Z", "2027-01-01T00:00:00.5+01:00", "2026/12/29 04:01", "29.12.2026, 04:01", "12/29/26 4:01 AM"},
	{"Tue, 29 Dec 2026 04:01:27 GMT", "Wed Dec 30 04:01:27 UTC 2026", "June 1st, 2021 at 12:00 pm", "12:00, 3 January 2020", "Today at 1:00"},
	{"29. März 2026 um 04:01", "2026年12月29日 04:01", "1 mai 2027 à 10:00", "Dec&nbsp;29,&nbsp;04:01"},
	{"1798516887", "1798516999123", "1798516887.25"},
	{"3 minutes ago", "an hour ago", "a few seconds ago", "2 days, 5 hours ago", "5m ago", "1&nbsp;year ago"},
	{"in 0.023 seconds", "in 1.5001s"},
	{"Generated in 12 ms", "Generated in 0.1 sec"},
	{"d41d8cd98f00b204e9800998ecf8427e", "123e4567-e89b-12d3-a456-426614174000", "q8Zr3Kx_b7TfW2mN-pL0aVy9", "k3j9x0q2m7v5b1n8c4z6l2p0ra"},
}

func fingerprintOf(text string) uint64 {
	return Fingerprint("Title", []byte("Entry 3 "+text+" and so on."))
}

func TestVolatileText(t *testing.T) {
	for _, texts := range sameTexts {
		for _, text := range texts[1:] {
			if fingerprintOf(text) != fingerprintOf(texts[0]) || Fingerprint(text, nil) != Fingerprint(texts[0], nil) {
				t.Errorf("%q differs from %q", text, texts[0])
			}
		}
	}
}

// In these texts, a 3 in place of the # must differ from a 4.
func TestNumbersCount(t *testing.T) {
	for _, text := range []string{
		"#", "$1#.50", "2026-12-0#", "# May 2026", "v1.2.#", "1.2.1# 12:00", "# 12:00", "12:00 #", "# 2026-12-29 12:00",
		"wait # seconds", "in 9.5# seconds", "# days", "978000000000#", "1234567890#", "#0:00", "1:#", "10.0.0.#:8080", "abc123#",
		"TLS_RSA_WITH_AES_128_CBC_SHA#", "ConcurrentSkipListMap#Iterator", "docs/release-notes/version-1#", "order-1000000000000#",
	} {
		if fingerprintOf(strings.ReplaceAll(text, "#", "3")) == fingerprintOf(strings.ReplaceAll(text, "#", "4")) {
			t.Errorf("the number in %q does not count", text)
		}
	}
	if Fingerprint("ab", []byte("c")) == Fingerprint("a", []byte("bc")) || Fingerprint("a", nil) == Fingerprint("b", nil) {
		t.Error("the title does not count")
	}
}

func TestRandomTokens(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base64": base64.RawStdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
	} {
		missed := 0
		for range 1000 {
			var token [24]byte
			_, _ = random.Read(token[:])
			if fingerprintOf(encode(token[:])) != fingerprintOf("") {
				missed++
			}
		}
		t.Logf("%s: %d missed", name, missed)
		if missed > 30 {
			t.Errorf("%s: %d of 1000 tokens count", name, missed)
		}
	}
}

// Databases hold these hashes.
func TestStoredHashes(t *testing.T) {
	if got := fingerprintOf("12:00"); got != 0x7de1826dde28ddf1 {
		t.Errorf("fingerprint %#x", got)
	}
	if got := AppendWords(nil, []byte("Entry")); got[0] != 0x15f21450 {
		t.Errorf("word %#x", got)
	}
}

func TestAppendWords(t *testing.T) {
	for text, want := range map[string]string{
		"The CAT, the-dog":                      "the cat the dog",
		"a&nbsp;b &#8212; c&d &amp":             "a b c d amp",
		"12 3.5 e3 ٣ abc123 abc1234 defaced":    "e3 abc123 defaced",
		"Über—Привет हिन्दी 日本語。\xffx":          "Über Привет हिन्दी 日本語 x",
		"a=q8Zr3Kx_b7TfW2mN-pL0aVy9 b":          "a b",
		"(123e4567-e89b-12d3-a456-426614174000": "",
	} {
		hashes := []uint32{1}
		for word := range strings.FieldsSeq(want) {
			hashes = append(hashes, hashWord([]byte(word)))
		}
		if got := AppendWords([]uint32{1}, []byte(text)); !slices.Equal(got, hashes) {
			t.Errorf("%q: got %x, want %x", text, got, hashes)
		}
	}
}

func TestSketch(t *testing.T) {
	for most, want := range map[int][]uint32{0: nil, 2: {1, 3}, 9: {1, 3, 5}} {
		if got := Sketch([]uint32{5, 1, 3, 1, 5}, most); !slices.Equal(got, want) {
			t.Errorf("at most %d: got %v", most, got)
		}
	}
}

func TestAllocations(t *testing.T) {
	title := strings.Join(slices.Concat(sameTexts...), " then ")
	text, words := []byte(title), make([]uint32, 0, 1000)
	n := testing.AllocsPerRun(10, func() {
		Fingerprint(title, text)
		Sketch(AppendWords(words, text), 10)
	})
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzText(f *testing.F) {
	for _, texts := range sameTexts {
		f.Add([]byte(strings.Join(texts, " ")))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for i := range min(len(text), 100) {
			want := i
			for want < len(text) && !isDigit(text[want]) && string(text[want:min(want+2, len(text))]) != "go" {
				want++
			}
			if got := nextClue(text, i); got != want {
				t.Fatalf("the clue from %d is at %d, not %d", i, want, got)
			}
		}
		page := func(clock string) []byte { return slices.Concat(text, []byte(" ; the ; "+clock)) }
		if a, b := Fingerprint("", page("9:05")), Fingerprint("", page("23:59:01")); a != b || a == 0 {
			t.Errorf("fingerprints %x and %x", a, b)
		}
		words := AppendWords(nil, text)
		if twice := AppendWords(nil, slices.Concat(text, []byte(" "), text)); !slices.Equal(twice, slices.Concat(words, words)) {
			t.Errorf("words %x, but twice over %x", words, twice)
		}
	})
}

func BenchmarkFingerprint(b *testing.B) {
	for _, c := range []struct{ name, piece string }{
		{"prose", "Returns the index within this string of the first occurrence of the character. "},
		{"numbers", "1 22 3.5 "},
		{"clocks", "Tue, 29 Dec 2026 04:01:27 GMT "},
		{"one word", "1-"},
	} {
		b.Run(c.name, func(b *testing.B) {
			text := []byte(strings.Repeat(c.piece, 1<<20/len(c.piece)))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Fingerprint("", text)
			}
		})
	}
}
