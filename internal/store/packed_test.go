package store

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func FuzzPackedLinks(f *testing.F) {
	f.Add("plain", "", "", uint16(1))
	f.Add("\"\\\n\x00\xffé\u2028", "a%20b", "www.example.org", uint16(7))
	f.Add(`{"1":[[0,1,1,"x"]]}`, `["a"]`, "", uint16(0))
	f.Fuzz(func(t *testing.T, text, fragment, written string, n uint16) {
		_, _ = Unpack(1, text, fragment) // must not panic on damage

		in := Link{Target: -5, Kind: Kind(n & 3), NoFollow: n&4 != 0, Template: n&8 != 0, Rel: strings.Repeat("next", int(n>>4&1)), Line: int(n), Column: 3, Text: text, Fragment: fragment, Written: written}
		occurrences := append(AppendOccurrence([]byte{'['}, &in), ']')
		packed := AppendLinks(nil, []Target{{Occurrences: occurrences}}, []ID{in.Target})
		got, err := Unpack(1, string(packed), "["+string(AppendString(nil, text))+"]")
		if err != nil {
			t.Fatalf("%s: %v", packed, err)
		}
		stored := func(s string) string { return strings.ReplaceAll(string([]rune(s)), "\x00", "\uFFFD") }
		in.Text, in.Fragment, in.Written = stored(text), stored(fragment), stored(written)
		if want := (Content{1, []Link{in}, []string{in.Text}}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		var plain map[string][][]any
		if err := json.Unmarshal(packed, &plain); err != nil || plain["-5"][0][3] != in.Text {
			t.Errorf("encoding/json reads %s as %v, %v", packed, plain, err)
		}
	})
}

func TestWordsNeedCareAsTheirBytesDo(t *testing.T) {
	for c := range 256 {
		for size := 1; size <= 25; size++ {
			for at := range size {
				before, char, after := strings.Repeat("a", at), string([]byte{byte(c)}), strings.Repeat("~", size-at-1)
				alone := AppendString(nil, char)
				want := `"` + before + string(alone[1:len(alone)-1]) + after + `"`
				if got := string(AppendString(nil, before+char+after)); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	}
}

func FuzzSortByPosition(f *testing.F) {
	f.Add([]byte("the same, the same again"), uint8(0))
	f.Add([]byte("positions too large for one word"), uint8(27))
	f.Fuzz(func(t *testing.T, positions []byte, shift uint8) {
		var links []Link
		for i, p := range positions {
			links = append(links, Link{Target: ID(i), Line: int(p>>4) << (shift % 28), Column: int(p&15) << (shift % 28)})
		}
		want := slices.SortedStableFunc(slices.Values(links), comparePositions)
		sortByPosition(links)
		if !slices.Equal(links, want) {
			t.Errorf("got %v, want %v", links, want)
		}
	})
}

func FuzzEvidence(f *testing.F) {
	f.Add([]byte{1, 2, 3, 4, 5, 0x83, 1, 9, 9, 9, 9})
	f.Fuzz(func(t *testing.T, packed []byte) {
		e, err := UnpackEvidence(1, packed)
		r := Result{Words: e.Words}
		var ids []ID
		for _, l := range e.Links {
			if l.Text == 0 {
				return // which is no note
			}
			r.Targets, ids = append(r.Targets, Target{Note: l.Note}), append(ids, l.Target)
		}
		if err != nil || len(e.Words)+len(e.Links) == 0 {
			return
		}
		if again, err := UnpackEvidence(1, AppendEvidence(nil, &r, ids)); err != nil || !reflect.DeepEqual(again, e) {
			t.Errorf("%+v became %+v (%v)", e, again, err)
		}
	})
}

func TestAppendNumber(t *testing.T) {
	for n := int64(-1e9); n < 1e9; n += 1 + max(n, -n)/20_000 {
		if got := string(AppendNumber([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
			t.Fatalf("%d is written as %s", n, got)
		}
	}
}
