package ftp

import (
	"errors"
	"slices"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// ErrNoWayBack means that the connection cannot return to its login directory,
// so the request needs a new one.
var ErrNoWayBack = errors.New("the server does not allow a return to the login directory")

// A step is one CWD.
type step struct {
	name string
	// id identifies the directory, by whichever path it was reached. It is
	// empty until asked for, and unknownID if the server gives none.
	id string
}

const unknownID = "?"

// Enter makes dirs, counted from the login directory, the working directory.
// It sends one CWD for each (RFC 1738 section 3.2.2), except for those that
// the connection has already passed.
func (c *Conn) Enter(dirs []string) error {
	if !c.isAncestorOf(dirs) {
		if err := c.enterHome(); err != nil {
			return err
		}
	}
	for len(c.path) < len(dirs) {
		if err := c.approach(dirs); err != nil {
			return err
		}
	}
	return nil
}

// EnterUnlessLoop is like Enter, but stops at a symbolic link that leads back
// to a directory on the way. It returns dirs, or else dirs without that detour.
func (c *Conn) EnterUnlessLoop(dirs []string) ([]string, error) {
	unnamed := func(s step) bool { return s.id == "" }
	if !c.isAncestorOf(dirs) || c.homeID == "" || slices.ContainsFunc(c.path, unnamed) {
		if err := c.enterHome(); err != nil {
			return nil, err
		}
	}
	var err error
	if c.homeID == "" && len(dirs) > 0 {
		if c.homeID, err = c.directoryID(); err != nil {
			return nil, err
		}
	}
	for len(c.path) < len(dirs) {
		if err := c.approach(dirs); err != nil {
			return nil, err
		}
		depth := len(c.path) - 1
		id, err := c.directoryID()
		if err != nil {
			return nil, err
		}
		if first := c.depthOf(id); first >= 0 {
			// Some servers give every directory the same name. If this really
			// is the earlier one, the step that was taken from it works again.
			err := c.descend(dirs[first])
			if err == nil {
				return slices.Concat(dirs[:first], dirs[depth+1:]), nil
			}
			if wire.Refused(err) == nil {
				return nil, err
			}
		}
		c.path[depth].id = id
	}
	return dirs, nil
}

// depthOf returns the number of steps after which the directory with this id
// was reached, or -1.
func (c *Conn) depthOf(id string) int {
	if id == unknownID {
		return -1
	}
	if id == c.homeID {
		return 0
	}
	if i := slices.IndexFunc(c.path, func(s step) bool { return s.id == id }); i >= 0 {
		return i + 1
	}
	return -1
}

func (c *Conn) isAncestorOf(dirs []string) bool {
	return len(c.path) <= len(dirs) &&
		slices.EqualFunc(c.path, dirs[:len(c.path)], func(s step, name string) bool { return s.name == name })
}

func (c *Conn) enterHome() error {
	if len(c.path) == 0 {
		return nil
	}
	if c.home == "" {
		return ErrNoWayBack
	}
	r, err := c.send("CWD " + c.home)
	if err != nil {
		return err
	}
	if r.code/100 != 2 {
		return ErrNoWayBack
	}
	c.path = c.path[:0]
	return nil
}

// approach takes the next step to dirs. A server may keep a directory closed and
// allow those below it, so after a refusal it tries all the remaining steps at once.
func (c *Conn) approach(dirs []string) error {
	rest := dirs[len(c.path):]
	refusal := c.descend(rest[0])
	if len(rest) == 1 || !IsClosedDirectory(refusal) {
		return refusal
	}
	r, err := c.send("CWD " + c.PathTo(dirs))
	if err != nil {
		return err
	}
	if r.code/100 != 2 {
		return refusal
	}
	for _, name := range rest {
		c.path = append(c.path, step{name, unknownID})
	}
	return nil
}

// IsClosedDirectory reports whether an error from [Conn.Enter] may mean that a
// directory cannot be entered, though what it holds can be had.
func IsClosedDirectory(err error) bool {
	r := wire.Refused(err)
	return r != nil && r.Code/100 == 5
}

// PathTo returns the path from the working directory to names, which are counted
// from the login directory and start with those that have been entered.
func (c *Conn) PathTo(names []string) string { return strings.Join(names[len(c.path):], "/") }

func (c *Conn) descend(name string) error {
	r, err := c.send("CWD " + name)
	// A doubled slash gives a CWD with an empty name, which many servers refuse.
	if err != nil || name != "" {
		if err := expect(2, r, err); err != nil {
			return err
		}
	}
	c.path = append(c.path, step{name: name})
	return nil
}

// directoryID prefers MLST's "unique" fact to PWD, in which not all servers
// resolve symbolic links.
func (c *Conn) directoryID() (string, error) {
	if c.hasMLST {
		r, err := c.send("MLST")
		if err != nil {
			return "", err
		}
		if id := uniqueFact(r); id != "" {
			return id, nil
		}
	}
	dir, err := c.workingDirectory()
	if dir == "" {
		dir = unknownID
	}
	return dir, err
}

func uniqueFact(r reply) string {
	if r.code != 250 || len(r.lines) < 3 {
		return ""
	}
	facts, _, _ := strings.Cut(strings.TrimSpace(r.lines[1]), " ")
	for fact := range strings.SplitSeq(facts, ";") {
		if strings.HasPrefix(strings.ToLower(fact), "unique=") {
			return fact
		}
	}
	return ""
}

// workingDirectory returns "" if the server does not tell.
func (c *Conn) workingDirectory() (string, error) {
	r, err := c.send("PWD")
	if err != nil || r.code != 257 {
		return "", err
	}
	if dir := quotedPath(r.lines[0]); wire.CheckFields(dir) == nil {
		return dir, nil
	}
	return "", nil
}

// quotedPath reads the name in a 257 reply, where a quote is written twice
// (RFC 959 appendix II).
func quotedPath(text string) string {
	_, rest, _ := strings.Cut(text, `"`)
	var path strings.Builder
	for {
		part, after, closed := strings.Cut(rest, `"`)
		if !closed {
			return ""
		}
		path.WriteString(part)
		if !strings.HasPrefix(after, `"`) {
			return path.String()
		}
		path.WriteByte('"')
		rest = after[1:]
	}
}
