package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// jobs decides where each URL goes, and refuses to put two in one file.
func (f *getFlags) jobs(urls []weburl.URL) ([]getJob, error) {
	info, err := os.Stat(f.output)
	intoFolder := f.remoteName || err == nil && info.IsDir()
	if !intoFolder && f.output != "" && os.IsPathSeparator(f.output[len(f.output)-1]) {
		return nil, fmt.Errorf("there is no folder %s", f.output)
	}
	var jobs []getJob
	taken := map[string]weburl.URL{}
	for _, u := range urls {
		job := getJob{url: u}
		switch {
		case f.output == "-":
		case intoFolder:
			job.file = filepath.Join(f.output, remoteName(u))
		default:
			job.file = f.output
		}
		if other, ok := taken[job.file]; ok && job.file != "" && !isDeviceOrPipe(job.file) {
			return nil, fmt.Errorf("%s and %s would both be written to %s", other.Redacted(), u.Redacted(), job.file)
		}
		jobs = append(jobs, job)
		taken[job.file] = u
	}
	return jobs, nil
}

// remoteName returns a file name for a URL: its last segment, decoded. No
// server has a say in it, and it cannot lead into another folder.
func remoteName(u weburl.URL) string {
	path := u.Path()
	name := weburl.Unescape(path[strings.LastIndexByte(path, '/')+1:])
	fallback := "index"
	switch view, _ := scheme.Read(u); view := view.(type) {
	case scheme.HTTP:
		fallback = "index.html"
	case scheme.FTP:
		name = view.File
	case scheme.Gopher:
		name = view.Selector[strings.LastIndexByte(view.Selector, '/')+1:]
	case scheme.Data:
		name = "data"
	}
	forbidden := `/\`
	if runtime.GOOS == "windows" {
		forbidden = `/\:*?"<>|`
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune(forbidden, r) {
			return '_'
		}
		return r
	}, string(textenc.Decode([]byte(name))))
	name = cmp.Or(name, fallback)
	if name == "." || !filepath.IsLocal(name) {
		return "_" + name
	}
	return name
}
