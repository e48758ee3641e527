package fetch

import (
	"crypto/tls"
	"reflect"
	"testing"
)

// The test fills in fields by reflection, so that a new one cannot be forgotten.
func TestCloneKeepsEverySetting(t *testing.T) {
	original := new(Client)
	settings := reflect.ValueOf(original).Elem()
	for field, value := range settings.Fields() {
		switch kind := value.Kind(); {
		case !field.IsExported():
		case kind == reflect.Func:
			value.Set(reflect.MakeFunc(field.Type, nil))
		case kind == reflect.String:
			value.SetString("set")
		case kind == reflect.Bool:
			value.SetBool(true)
		case kind == reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case kind == reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		default:
			value.SetInt(1)
		}
	}
	clone := original.Clone()
	for field, value := range reflect.ValueOf(clone).Elem().Fields() {
		if field.IsExported() && value.IsZero() {
			t.Errorf("the clone lacks %s", field.Name)
		}
	}
	clone.TLS.MinVersion = tls.VersionTLS13
	if original.TLS.MinVersion != 0 {
		t.Error("changing the clone changed the original")
	}
}
