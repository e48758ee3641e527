// Package netrc reads the logins in a .netrc file, as curl does. It has its own
// parser because bgentry/go-netrc and jdx/go-netrc misread a quoted password
// that holds a space.
package netrc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/text/textenc"
)

// A Login is one entry. The default entry has no Machine.
type Login struct{ Machine, User, Password string }

// A File is its entries, in order.
type File []Login

// Find returns the first login for a host, and for a user if one is given.
// Failing that, and only if asked to, it returns the default entry.
func (f File) Find(host, user string, orDefault bool) (found Login, ok bool) {
	for _, login := range f {
		switch {
		case user != "" && login.User != user, login.User == "" && login.Password == "":
		case login.Machine != "" && strings.EqualFold(login.Machine, host):
			return login, true
		case login.Machine == "" && orDefault && !ok:
			found, ok = login, true
		}
	}
	return found, ok
}

// ReadDefault reads the file that $NETRC names, or else the one in the home
// folder if the user can read one there.
func ReadDefault() (File, error) {
	if path := os.Getenv("NETRC"); path != "" {
		return Read(path)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, nil
	}
	for _, name := range []string{".netrc", "_netrc"} {
		if file, err := Read(filepath.Join(home, name)); !isUnreadable(err) {
			return file, err
		}
	}
	return nil, nil
}

func isUnreadable(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

// Read reads a file.
func Read(path string) (File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := Parse(string(textenc.Decode(content)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse reads the text of a file. Like curl it takes comments and quoted
// values, and skips macros and unknown words. Its errors quote no value.
func Parse(text string) (File, error) {
	var (
		file    File
		keyword string // the keyword whose value comes next
		inMacro bool
	)
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if inMacro {
			inMacro = strings.TrimSpace(line) != ""
			continue
		}
		for !inMacro {
			line = strings.TrimLeft(line, " \t")
			if line == "" || line[0] == '#' && keyword == "" {
				break
			}
			word, rest, ok := cutWord(line)
			if !ok {
				return nil, fmt.Errorf("line %d: a quote is not closed", i+1)
			}
			line = rest
			if keyword != "" {
				file = file.with(keyword, word)
				if keyword == "machine" && word == "" {
					return nil, fmt.Errorf("line %d: a machine has no name", i+1)
				}
				keyword = ""
				continue
			}
			word = strings.ToLower(word)
			switch word {
			case "machine", "login", "password", "account":
				keyword = word
			case "default":
				file = append(file, Login{})
			case "macdef":
				inMacro = true
			}
		}
	}
	return file, nil
}

func (f File) with(keyword, value string) File {
	switch {
	case keyword == "machine":
		return append(f, Login{Machine: value})
	case len(f) == 0:
	case keyword == "login":
		f[len(f)-1].User = value
	case keyword == "password":
		f[len(f)-1].Password = value
	}
	return f
}

func cutWord(s string) (word, rest string, ok bool) {
	if s[0] != '"' {
		end := strings.IndexAny(s+" ", " \t")
		return s[:end], s[end:], true
	}
	var quoted []byte
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '"':
			return string(quoted), s[i+1:], true
		case s[i] == '\\' && i+1 < len(s):
			i++
		}
		quoted = append(quoted, s[i])
	}
	return "", "", false
}
