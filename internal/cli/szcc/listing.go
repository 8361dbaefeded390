package szcc

// This file reads and writes jobs as the driver prints them: a line of words, each after a space and in double
// quotes, with a backslash before a quote, a backslash or a dollar. A word may hold a newline.

import "strings"

// splitListing parts the jobs from the other lines.
func splitListing(text string) (jobs [][]string, messages []string) {
	for text != "" {
		var job []string
		for strings.HasPrefix(text, ` "`) {
			var word string
			word, text = cutQuoted(text[len(` "`):])
			job = append(job, word)
		}
		line, rest, _ := strings.Cut(text, "\n")
		text = rest
		if len(job) > 1 {
			jobs = append(jobs, job)
		} else {
			messages = append(messages, line)
		}
	}
	return jobs, messages
}

// cutQuoted takes text that follows an opening quote.
func cutQuoted(text string) (word, rest string) {
	var letters []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			return string(letters), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		letters = append(letters, text[i])
	}
	return string(letters), ""
}

// spellJob quotes only the program and the words that need it, as -v does.
func spellJob(job []string) string {
	escaper := strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`)
	var line strings.Builder
	for i, word := range job {
		if i == 0 || strings.ContainsAny(word, ` "\$`) {
			word = `"` + escaper.Replace(word) + `"`
		}
		line.WriteString(" " + word)
	}
	return line.String()
}
