package hexagon

import (
	"errors"
	"strings"
)

// A splitter divides assembly text into statements. A brace is a statement of its own, with any suffixes.
type splitter struct {
	rest string
	line int
}

// next returns a statement without its comments, which may be empty, and the line that it starts on, or that
// has the error. A comment that starts with # is a statement, since the C preprocessor's lines look the same.
func (s *splitter) next() (string, int, error) {
	s.rest = strings.TrimLeft(s.rest, " \t\r\f\v")
	line := s.line
	if strings.HasPrefix(s.rest, "#") {
		return strings.TrimSpace(s.skipLine()), line, nil
	}
	if strings.HasPrefix(s.rest, "{") {
		s.rest = s.rest[1:]
		return "{", line, nil
	}
	before := "" // the statement up to a block comment
	for i := 0; i < len(s.rest); i++ {
		text := s.rest[i:]
		switch text[0] {
		case '\n', ';', '\r':
			s.line += one(text[0] == '\n')
			return s.cut(before, i, i+1), line, nil
		case '{', '}':
			if i > 0 || before != "" {
				return s.cut(before, i, i), line, nil
			}
		case '"':
			n := quotedLength(text)
			if n < 0 {
				return "", s.line, errors.New("a string is not closed")
			}
			i += n - 1
		case '\'':
			i += max(quotedLength(text[:min(len(text), len(`'\n'`))])-1, 0)
		case '/':
			if strings.HasPrefix(text, "//") {
				statement := s.cut(before, i, i)
				s.skipLine()
				return statement, line, nil
			}
			if !strings.HasPrefix(text, "/*") {
				continue
			}
			comment, _, closed := strings.Cut(text[2:], "*/")
			if !closed {
				return "", s.line, errors.New("a comment is not closed")
			}
			s.line += strings.Count(comment, "\n")
			before = s.cut(before, i, i+len(comment)+len("/**/"))
			if before == "" {
				return "", line, nil
			}
			before += " "
			i = -1
		}
	}
	return s.cut(before, len(s.rest), len(s.rest)), line, nil
}

func (s *splitter) cut(before string, end, resume int) string {
	statement := strings.TrimSpace(before + s.rest[:end])
	s.rest = s.rest[resume:]
	return statement
}

func (s *splitter) skipLine() (skipped string) {
	end := strings.IndexByte(s.rest, '\n')
	if end < 0 {
		end = len(s.rest)
	}
	skipped, s.rest = s.rest[:end], s.rest[end:]
	return skipped
}

// quotedLength returns the length of the string or character that starts text, or -1 if its line ends first.
func quotedLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return -1
}
