package search

import (
	"reflect"
	"slices"
	"testing"
)

// A setting that the journal missed would let a changed search replay stale verdicts.
func TestEverySettingIsJournalled(t *testing.T) {
	harmless := []string{"Out", "Report", "Cache", "CacheSize", "Clean", "Reduce", "ReduceTime", "RunsInvalid"}
	var options Options
	unset := journalledSettings(options)
	var visit func(reflect.Value)
	visit = func(group reflect.Value) {
		for field, value := range group.Fields() {
			switch value.Kind() {
			case reflect.Struct:
				visit(value)
				continue
			case reflect.String:
				value.SetString("set")
			case reflect.Bool:
				value.SetBool(true)
			case reflect.Slice:
				value.Set(reflect.ValueOf([]string{"set"}))
			default:
				value.SetInt(1)
			}
			isJournalled := !reflect.DeepEqual(journalledSettings(options), unset)
			if isJournalled == slices.Contains(harmless, field.Name) {
				t.Errorf("%v.%s: add it to journalledSettings, or else to harmless", group.Type(), field.Name)
			}
			value.SetZero()
		}
	}
	visit(reflect.ValueOf(&options).Elem())
}
