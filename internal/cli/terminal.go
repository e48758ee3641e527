package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// isTerminal reports whether a standard stream is a terminal.
func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// useColour reports whether output to a stream may be coloured.
func useColour(stream any) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// A statusLine is one line of a terminal that is written over and over. On any
// other stream it shows nothing.
type statusLine struct {
	terminal io.Writer
	text     string
}

func newStatusLine(stream io.Writer) *statusLine {
	if !isTerminal(stream) {
		stream = io.Discard
	}
	return &statusLine{terminal: stream}
}

func (l *statusLine) show(text string) {
	if text != l.text {
		fmt.Fprintf(l.terminal, "\r%-*s", len(l.text), text)
		l.text = text
	}
}

func (l *statusLine) clear() {
	if l.text != "" {
		fmt.Fprintf(l.terminal, "\r%*s\r", len(l.text)+len("^C"), "")
		l.text = ""
	}
}
