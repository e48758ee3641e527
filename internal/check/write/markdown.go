package write

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/wend/wend/internal/check"
)

func (w Writer) markdown(out *bufio.Writer, r *check.Result) error {
	fmt.Fprintf(out, "## Link check\n\n%s\n", Sentence(&r.Summary))
	items, _ := w.items(r)
	for i, it := range items {
		if i == 0 || it.verdict != items[i-1].verdict {
			fmt.Fprintf(out, "\n### %s\n\n", title(it.verdict))
		}
		fmt.Fprintf(out, "- %s: %s\n", codeSpan(it.subject), markdownText(join("; ", it.reason, it.advice)))
		for _, line := range it.places {
			fmt.Fprintf(out, "  - %s\n", join(" ", codeSpan(line.place), codeSpan(strings.Trim(line.detail, `"`)), markdownText(line.advice)))
		}
		if it.rest != "" {
			fmt.Fprintf(out, "  - %s\n", it.rest)
		}
	}
	return nil
}

// codeSpan quotes a line so that nothing in it is markup, a link or a mention.
func codeSpan(text string) string {
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// markdownText quotes each word that could act as markup.
func markdownText(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if bare := strings.TrimRight(word, "?;,"); strings.ContainsAny(bare, "\\`*_[]<>&~@#/$|") || strings.Contains(bare, "www.") {
			words[i] = codeSpan(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}
