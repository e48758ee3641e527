package check

import "testing"

func TestCodes(t *testing.T) {
	for list, want := range map[string]map[int]bool{
		"":             {0: false, 404: false},
		"403, 429":     {403: true, 404: false, 429: true},
		"500-504":      {499: false, 500: true, 504: true, 505: false},
		"200..=204,51": {204: true, 205: false, 51: true},
		"4XX":          {399: false, 400: true, 499: true, 500: false},
	} {
		codes, err := ParseCodes(list)
		if err != nil {
			t.Errorf("%q: %v", list, err)
		}
		for code, has := range want {
			if codes.has(code) != has {
				t.Errorf("%q has %d: got %t", list, code, !has)
			}
		}
	}
	for _, list := range []string{"ok", "4", "4040", "504-500", "403;429", "xx", "0xx", "-403", "403-"} {
		if _, err := ParseCodes(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}

func FuzzParseCodes(f *testing.F) {
	f.Add("403, 500-504,4xx 200..=204")
	f.Fuzz(func(t *testing.T, list string) {
		// A failure without a reply has code 0, and must never be accepted.
		if codes, _ := ParseCodes(list); codes.has(0) || codes.has(1000) {
			t.Errorf("%q gives %v", list, codes)
		}
	})
}
