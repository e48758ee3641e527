package prose

import "fmt"

// Place names a spot in a file as editors and terminals understand it, with the
// page, cell or record if there is one. A line of 0 is none.
func Place(file string, line, column int, within string) string {
	if line > 0 {
		file = fmt.Sprintf("%s:%d:%d", file, line, column)
	}
	if within != "" {
		file += " (" + within + ")"
	}
	return file
}
