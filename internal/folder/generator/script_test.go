package generator

import (
	"fmt"
	"strings"
	"testing"
)

func TestScriptLiterals(t *testing.T) {
	var got []string
	for _, l := range scriptLiterals([]byte("x = {a: 'one', /* b: 'no', */ \"c\": [`two`, {d: 'three'}], e: 'half' + f, g: h ? 'no' : `${no}`}")) {
		got = append(got, fmt.Sprint(strings.Join(l.keys, "."), "=", l.text))
	}
	if want := "a=one c.=two c..d=three"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzScriptLiterals(f *testing.F) {
	f.Add([]byte("{a: ['b', {c: `d`}]} // e"))
	f.Fuzz(func(t *testing.T, script []byte) {
		for _, l := range scriptLiterals(script) {
			if !strings.HasPrefix(string(script[l.offset:]), l.text) {
				t.Errorf("%q is not at %d", l.text, l.offset)
			}
		}
	})
}

func FuzzScriptProperties(f *testing.F) {
	f.Add([]byte("export default {base: '/a/', items: [{link: 'b', c: {d: `e`}}]} // f"))
	f.Fuzz(func(t *testing.T, script []byte) {
		last := 0
		for _, p := range scriptProperties(script) {
			if p.offset < last || p.offset > len(script) || p.owner == nil {
				t.Fatalf("%q is at %d, after one at %d", p.key, p.offset, last)
			}
			last = p.offset
		}
		if _, err := new(vitePress).ReadNavigation("", script); err != nil {
			t.Error(err)
		}
	})
}
