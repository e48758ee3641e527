package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/store"
)

// In returns the row's field in the struct that holder points to. The value is
// not valid if the struct has no such field.
func (r Row) In(holder any) reflect.Value { return reflect.ValueOf(holder).Elem().FieldByName(r.Field) }

// From checks and copies the fields of a *crawl.Config that hold a setting as it
// is. What that leaves zero stays zero.
func From(config any) (Settings, error) {
	var s Settings
	for _, row := range Table() {
		given, field := row.In(config), row.In(&s)
		if !given.IsValid() {
			continue
		}
		if patterns, ok := given.Interface().([]*regexp.Regexp); ok {
			given = reflect.ValueOf(patternTexts(patterns))
		}
		if given.CanConvert(field.Type()) {
			field.Set(given.Convert(field.Type()))
		}
		if err := row.check(reflect.Indirect(field)); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (r Row) check(value reflect.Value) error {
	switch {
	case !value.IsValid() || value.IsZero():
		return nil
	case value.CanInt() && value.Int() < 0:
		return errors.New("a limit cannot be negative")
	case r.Choices != nil && !slices.Contains(r.Choices, value.String()):
		return fmt.Errorf("%s is %q, and must be one of %q", r.Key, value, r.Choices)
	}
	return nil
}

func patternTexts(patterns []*regexp.Regexp) (texts []string) {
	for _, p := range patterns {
		texts = append(texts, p.String())
	}
	slices.Sort(texts)
	return texts
}

// WithDefaults returns the settings with the default in the place of each zero.
func (s Settings) WithDefaults() Settings {
	for _, row := range Table() {
		if field := row.In(&s); field.IsZero() && row.Default != nil {
			field.Set(reflect.ValueOf(row.Default))
		}
	}
	return s
}

func isUnset(field reflect.Value) bool {
	return field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0
}

// stored returns the JSON of each setting that is set and is stored, by its key.
func (s Settings) stored() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, row := range Table() {
		field := row.In(&s)
		if isUnset(field) || row.Change == NotStored {
			continue
		}
		value := field.Interface()
		if d, ok := value.(time.Duration); ok {
			value = d.String() // so that a conflict shows it as it was typed
		}
		values[row.Key], _ = json.Marshal(value) // plain data cannot fail
	}
	return values
}

// Plan returns the settings as the store keeps them.
func (s Settings) Plan() store.Plan {
	text, _ := json.Marshal(s.stored()) // the values are JSON already
	return store.Plan{
		Settings:   string(text),
		DepthFirst: s.Order == DepthFirst,
		MaxPages:   s.MaxPages,
		MaxDepth:   min(*cmp.Or(s.MaxDepth, new(store.Unlinked)), store.Unlinked),
	}
}

// Parse reads the settings of a stored plan.
func Parse(text string) (Settings, error) {
	s := Settings{Generator: generator.Auto, MaxDownload: defaultMaxDownload} // format 1 has no such settings
	var values map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &values)
	for _, row := range Table() {
		if value, found := values[row.Key]; found && err == nil {
			err = decode(value, row.In(&s).Addr().Interface())
		}
	}
	if err != nil {
		return s, fmt.Errorf("the stored settings are damaged: %w", err)
	}
	return s, nil
}

func decode(value json.RawMessage, into any) error {
	d, isDuration := into.(*time.Duration)
	if !isDuration {
		return json.Unmarshal(value, into)
	}
	var text string
	err := json.Unmarshal(value, &text)
	if err == nil {
		*d, err = time.ParseDuration(text)
	}
	return err
}
