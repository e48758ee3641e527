package patterns

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// Lazy is regexp.MustCompile for a package's variable, put off until the first use.
// Compiling them all took a third of the time that wend needs to start. A test
// binary compiles at once, so that no mistake in one goes unseen.
func Lazy(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if len(os.Args) > 0 && strings.HasSuffix(strings.TrimSuffix(os.Args[0], ".exe"), ".test") {
		compiled()
	}
	return compiled
}
