package weburl

import (
	"fmt"
	"runtime"
	"strings"
)

// FromFilePath returns the file URL of an absolute path on this system. A
// trailing separator is kept. On Windows a UNC path's server becomes the host.
func FromFilePath(abs string) (URL, error) { return fromFilePath(abs, runtime.GOOS == "windows") }

func fromFilePath(abs string, windows bool) (URL, error) {
	host := ""
	path := abs
	ok := strings.HasPrefix(abs, "/")
	if windows {
		host, path, ok = splitWindowsPath(abs)
	}
	if !ok {
		return URL{}, fmt.Errorf("%q is not the absolute path of a file", abs)
	}
	path = escape(fileNameEscaper.Replace(path), pathSet)
	// Elsewhere "C:" and "C|" are ordinary names, which ".." can leave.
	if !windows && startsWithDrive(path[1:]) {
		path = path[:2] + Escape(path[2:3]) + path[3:]
	}
	// The standard drops this host, so it goes in the path (RFC 8089 §E.3.2).
	if strings.EqualFold(host, "localhost") {
		host, path = "", "//localhost"+path
	}
	return Parse("file://" + Escape(host) + path)
}

// splitWindowsPath returns a UNC path's server, and the rest as a URL's path.
func splitWindowsPath(abs string) (server, path string, ok bool) {
	path = strings.ReplaceAll(abs, `\`, "/")
	if strings.HasPrefix(path, "//?/") || strings.HasPrefix(path, "//./") {
		path = path[len("//?/"):]
		if rest, ok := strings.CutPrefix(path, "UNC/"); ok {
			path = "//" + rest
		}
	}
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		server, path, _ = strings.Cut(rest, "/")
		return server, "/" + path, isServerName(server)
	}
	return "", "/" + path, len(path) >= len("C:/") && hasDrive("/"+path)
}

// isServerName rules out the names under which Windows keeps its devices.
func isServerName(name string) bool { return name != "" && name != "." && name != "?" }

var fileNameEscaper = strings.NewReplacer("%", "%25", `\`, "%5C")

// FilePath returns the path on this system that a file URL names, without its
// query and fragment. It fails for an escaped separator or NUL, which no name
// can hold, and for a host, except on Windows, where that makes a UNC path.
func (u URL) FilePath() (string, error) { return u.filePath(runtime.GOOS == "windows") }

func (u URL) filePath(windows bool) (string, error) {
	if u.Scheme() != "file" {
		return "", fmt.Errorf("%q is not a file URL", u.Redacted())
	}
	path := Unescape(u.Path())
	if strings.Count(path, "/") != strings.Count(u.Path(), "/") || strings.Contains(path, "\x00") ||
		windows && strings.Contains(path, `\`) {
		return "", fmt.Errorf("%s has an escaped separator or NUL in a file name", u)
	}
	host := DomainToUnicode(u.Host())
	if windows && host == "" && strings.HasPrefix(path, "//") {
		host, path, _ = strings.Cut(strings.TrimLeft(path, "/"), "/")
		path = "/" + path
	}
	switch {
	case !windows && host != "":
		return "", fmt.Errorf("%s names a file on another machine", u)
	case !windows:
		return path, nil
	case isServerName(host):
		path = "//" + host + path
	case host != "":
		return "", fmt.Errorf("%s names a device, not a file", u)
	case !hasDrive(path):
		return "", fmt.Errorf("%s has no drive letter", u)
	case len(path) == len("/C:"):
		path = path[1:] + "/"
	default:
		path = path[1:]
	}
	return strings.ReplaceAll(path, "/", `\`), nil
}
