package config

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

const maxCount = 1024

// assign stores a value from any source. Unlike viper's getters, it reports one that doesn't fit.
func assign(target, value any) error {
	if value == nil {
		return nil
	}
	if list, ok := target.(*[]string); ok {
		return assignList(list, value)
	}
	text, err := scalar(value)
	if err != nil {
		return err
	}
	switch target := target.(type) {
	case *string:
		*target = text
	case *bool:
		*target, err = strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *int:
		*target, err = strconv.Atoi(text)
		if err != nil || *target < 1 || *target > maxCount {
			return fmt.Errorf("%q is not a whole number from 1 to %d", text, maxCount)
		}
	case *int64:
		*target, err = strconv.ParseInt(text, 10, 32)
		if err != nil || *target < 1 {
			return fmt.Errorf("%q is not a whole number from 1 up", text)
		}
	case *time.Duration:
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		*target, err = time.ParseDuration(text)
		if err != nil || *target < 0 {
			return fmt.Errorf("%q is not a duration such as 30s or 2m", text)
		}
	}
	return nil
}

func assignList(list *[]string, value any) error {
	if words, ok := value.([]string); ok {
		*list = words
		return nil
	}
	values, ok := value.([]any)
	if !ok {
		values = []any{value}
	}
	for _, value := range values {
		text, err := scalar(value)
		if err != nil {
			return err
		}
		*list = append(*list, text)
	}
	return nil
}

func scalar(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	return "", errors.New("need a single value; write it as one quoted string")
}
