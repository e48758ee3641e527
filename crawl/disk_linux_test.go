package crawl_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/wend/wend/crawl"
)

const childHandicap = "WEND_TEST_CHILD_HANDICAP"

func init() {
	var err error
	switch os.Getenv(childHandicap) {
	case "small disk":
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 400 << 10, Max: 400 << 10})
	case "no rights":
		if os.Getuid() == 0 {
			err = syscall.Setuid(65534)
		}
	}
	if err != nil {
		panic(err)
	}
}

// failAsChild crawls in a process that has a handicap, and expects an error.
func (s session) failAsChild(handicap, want string) {
	s.Helper()
	child := exec.CommandContext(s.Context(), os.Args[0])
	child.Env = append(os.Environ(), childDatabase+"="+s.path, childStart+"="+s.prefix+"/0", childHandicap+"="+handicap)
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		s.Errorf("with %s: %v, %q; want %q", handicap, err, out, want)
	}
}

func newChain(t *testing.T) *site {
	return newSite(t, routes{"*": func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Path[1:])
		fmt.Fprint(w, strings.Repeat(linksTo(fmt.Sprint("/", (n+1)%60)), 100))
	}})
}

func TestAFullDiskLeavesADatabaseThatResumes(t *testing.T) {
	site := newChain(t)
	undisturbed, s := newSession(t, site.URL), newSession(t, site.URL)
	undisturbed.run(crawl.Config{}, "/0")

	s.failAsChild("small disk", "the disk is full")
	if n := len(s.pages()); n < 2 || n >= 60 {
		t.Errorf("the disk filled at %d pages, which is not midway", n)
	}
	s.run(crawl.Config{}, "/0")
	same(t, "graph", s.graph(), undisturbed.graph())
}

func TestAReadOnlyDatabaseIsLeftAsItWas(t *testing.T) {
	s := newSession(t, newChain(t).URL)
	s.run(crawl.Config{MaxPages: 3}, "/0")
	dir := filepath.Dir(s.path)
	chmod := func(path string, mode os.FileMode) {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
	}
	chmod(filepath.Dir(dir), 0o755)
	chmod(s.path, 0o444)
	chmod(dir, 0o555)
	s.failAsChild("no rights", "cannot write in "+dir+": permission denied")
	chmod(dir, 0o777)
	s.failAsChild("no rights", "cannot write to it: permission denied")

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	same(t, "files", files, []string{s.path})
	chmod(s.path, 0o644)
	same(t, "fetched on resuming", s.run(crawl.Config{}, "/0").Fetched, 57)
}
