package compat_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/sz/bisect"
)

// stableFields are those of the reports that scripts compare. The rest are measurements, counts and prose.
var stableFields = strings.Fields(`version outcome kind symbol name file source line stage
	llvm rounds sides side peer metric target unit good include exclude`)

func isStableInReport(field string, value any) bool {
	_, isBool := value.(bool)
	return isBool || slices.Contains(stableFields, field)
}

func everyValue(string, any) bool { return true }
func noValue(string, any) bool    { return false }

// jsonBreaks says what today lacks of released: a field, its JSON type, or its value if isStable says so.
// Each released element of an array must be matched by some element of today's.
func jsonBreaks(path string, released, today any, isStable func(field string, value any) bool) (breaks []string) {
	if jsonType(released) != jsonType(today) {
		return []string{fmt.Sprintf("%s was %s, and is %s", path, jsonType(released), jsonType(today))}
	}
	switch released := released.(type) {
	case map[string]any:
		for _, field := range slices.Sorted(maps.Keys(released)) {
			if value, ok := today.(map[string]any)[field]; ok {
				breaks = append(breaks, jsonBreaks(path+"."+field, released[field], value, isStable)...)
			} else {
				breaks = append(breaks, path+"."+field+" is gone")
			}
		}
	case []any:
		for _, element := range released {
			closest := []string{path + " is empty"}
			for i, candidate := range today.([]any) {
				if found := jsonBreaks(path, element, candidate, isStable); i == 0 || len(found) < len(closest) {
					closest = found
				}
			}
			breaks = append(breaks, missing(closest, breaks)...)
		}
	default:
		if field := path[strings.LastIndex(path, ".")+1:]; released != today && isStable(field, released) {
			breaks = append(breaks, fmt.Sprintf("%s was %v, and is %v", path, released, today))
		}
	}
	return breaks
}

func jsonType(value any) string {
	switch value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "an array"
	case string:
		return "a string"
	case float64:
		return "a number"
	case bool:
		return "a boolean"
	}
	return "null"
}

func decodeJSON(ts *testscript.TestScript, data []byte) (value any) {
	ts.Check(json.Unmarshal(data, &value))
	return value
}

// member follows fields down through objects, and returns nil if one is absent.
func member(value any, path ...string) any {
	for _, field := range path {
		object, _ := value.(map[string]any)
		value = object[field]
	}
	return value
}

// reopenReport passes a report of szbisect through today's public type.
func reopenReport(data []byte) ([]byte, error) {
	var report bisect.Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, err
	}
	return json.Marshal(report)
}
