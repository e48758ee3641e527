package settings_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/settings"
)

func TestEveryFieldHasOneRow(t *testing.T) {
	var rows, fields []string
	for _, row := range settings.Table() {
		rows = append(rows, row.Field)
		if row.Usage != "" && !row.In(new(crawl.Config)).IsValid() {
			t.Errorf("--%s has no field %s in crawl.Config", row.Key, row.Field)
		}
	}
	for field := range reflect.TypeFor[settings.Settings]().Fields() {
		fields = append(fields, field.Name)
	}
	slices.Sort(rows)
	slices.Sort(fields)
	if !slices.Equal(rows, fields) {
		t.Errorf("the table has %v, and Settings has %v", rows, fields)
	}
}

func TestSettingsSurviveTheStore(t *testing.T) {
	given, err := settings.From(&crawl.Config{Scope: crawl.ScopeHost, Delay: 1500 * time.Millisecond, MaxDepth: new(0), Schemes: []string{"http"}})
	if err != nil {
		t.Fatal(err)
	}
	want := given.WithDefaults()
	got, err := settings.Parse(want.Plan().Settings)
	if err != nil || !reflect.DeepEqual(got, want) || got.Delay != 1500*time.Millisecond || *got.MaxDepth != 0 || *got.Retries != 2 {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"starts":["http://a.test/"],"delay":"1s","max-depth":3,"remap":[["a","b"]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := settings.Parse(text)
		if err != nil {
			return
		}
		again, err := settings.Parse(s.Plan().Settings)
		if err != nil || again.Plan() != s.Plan() {
			t.Errorf("%s became %+v, and then %+v (%v)", text, s, again, err)
		}
	})
}

func TestACrawlBegunInFormat1IsNeverPruned(t *testing.T) {
	given := settings.Settings{Starts: []string{"http://a.test/"}, Prune: true}
	old := given.WithDefaults()
	old.Prune = false
	fresh, _ := given.Agree("", false, false)
	resumed, err := given.Agree(old.Plan().Settings, true, true)
	if err != nil || resumed.Prune || resumed.Rejudge || !fresh.Prune {
		t.Errorf("resumed as %+v (%v), and begun as %+v", resumed, err, fresh)
	}
}
