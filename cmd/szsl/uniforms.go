package main

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/sksl"
)

// The names that shaders give to the size and the time, such as iResolution, u_time and plain time.
var (
	sizeName = regexp.MustCompile(`^(?i:[iu]?_?resolution)$`)
	timeName = regexp.MustCompile(`^(?i:[iu]?_?time)$`)
)

func (s *scene) setUniforms() error {
	for _, u := range s.uniforms {
		if err := s.setFromText(u); err != nil {
			return err
		}
	}
	resolution := []float64{float64(s.size.X), float64(s.size.Y), 1}
	for prefix, effect := range s.effects {
		for _, u := range effect.Uniforms() {
			isFloat := u.Type == "float" || u.Type == "half"
			isPoint := (u.Size == 2 || u.Size == 3) && !strings.Contains(u.Type, "[")
			switch path := prefix + u.Name; {
			case s.given[path]:
			case sizeName.MatchString(u.Name) && isPoint:
				if err := s.set(path, resolution[:u.Size]...); err != nil {
					return err
				}
			case s.clock == "" && isFloat && timeName.MatchString(u.Name):
				s.clocks = append(s.clocks, path)
			}
		}
	}
	if s.clock != "" {
		s.clocks = []string{s.clock}
	}
	return s.setTime(s.start)
}

func (s *scene) set(path string, values ...float64) error {
	effect, name, err := s.owner(path)
	if err != nil {
		return err
	}
	s.given[path] = true
	return effect.SetUniform(name, values)
}

func (s *scene) setTime(seconds float64) error {
	for _, path := range s.clocks {
		if err := s.set(path, seconds); err != nil {
			return err
		}
	}
	return nil
}

// setFromText sets a uniform to a list of numbers, or to a colour in hexadecimal.
func (s *scene) setFromText(u setting) error {
	effect, name, err := s.owner(u.name)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(effect.Children(), func(c sksl.Child) bool { return c.Name == name }) {
		return fmt.Errorf("%s is a child: set it with -child", u.name)
	}
	var values []float64
	if digits, isColor := strings.CutPrefix(u.value, "#"); isColor {
		hasAlpha := func(v sksl.Uniform) bool { return v.Name == name && v.Size == 4 }
		values, err = parseColor(digits, slices.ContainsFunc(effect.Uniforms(), hasAlpha))
	} else {
		values, err = parseNumbers(u.value)
	}
	if err != nil {
		return fmt.Errorf("-uniform %s: %w", u.name, err)
	}
	return s.set(u.name, values...)
}

func parseNumbers(text string) ([]float64, error) {
	var values []float64
	for word := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", word)
		}
		values = append(values, value)
	}
	return values, nil
}

// parseColor does not premultiply, as Android does not for a uniform with layout(color).
func parseColor(digits string, needsAlpha bool) ([]float64, error) {
	channels, err := hex.DecodeString(digits)
	if err != nil || len(channels) != 3 && len(channels) != 4 {
		return nil, fmt.Errorf("%q is not a colour, #RRGGBB or #RRGGBBAA", "#"+digits)
	}
	if needsAlpha && len(channels) == 3 {
		channels = append(channels, 0xff)
	}
	values := make([]float64, len(channels))
	for i, c := range channels {
		values[i] = float64(c) / 0xff
	}
	return values, nil
}
