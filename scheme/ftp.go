package scheme

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// An FTPMode is how an FTP URL asks for its file to be transferred.
type FTPMode string

// The modes, each with its spelling in RFC 1738 and in the proposal of 1994.
const (
	FTPUnspecified FTPMode = ""          // the client chooses
	FTPText        FTPMode = "text"      // ";type=a" or "!text": TYPE A
	FTPBinary      FTPMode = "binary"    // ";type=i" or "!bin": TYPE I
	FTPDirectory   FTPMode = "directory" // ";type=d" or "!dir": NLST
	FTPTenex       FTPMode = "tenex"     // "!tenex" only: TYPE L 8
)

var ftpModes = [...]struct {
	mode                FTPMode
	typeCode, oldSuffix string
}{
	{FTPText, ";type=a", "!text"},
	{FTPBinary, ";type=i", "!bin"},
	{FTPDirectory, ";type=d", "!dir"},
	{FTPTenex, "", "!tenex"},
}

// FTP is an ftp or ftps URL (RFC 1738 §3.2).
type FTP struct {
	Secure         bool   // ftps: TLS from the first byte
	User, Password string // no user means "anonymous"
	Host           string
	Port           int
	Directories    []string // one CWD each, from the login directory
	File           string   // empty for a listing of the last directory
	Mode           FTPMode

	// Literal is set when Mode came from a "!" suffix. It is File with that
	// suffix, which today may well be the real name: a client tries it first.
	// The URL method ignores it.
	Literal string
}

// ReadFTP reads an ftp or ftps URL. A "?" is part of a name.
func ReadFTP(u weburl.URL) (FTP, error) {
	s, err := readServer(u, "ftp", "ftps")
	if err != nil {
		return FTP{}, err
	}
	v := FTP{Secure: u.Scheme() == "ftps", User: s.user, Password: s.password, Host: s.host, Port: s.port}
	name := escapedTarget(u)
	for {
		directory, rest, ok := strings.Cut(name, "/")
		if !ok {
			break
		}
		v.Directories = append(v.Directories, weburl.Unescape(directory))
		name = rest
	}
	name, v.Mode = cutTypeCode(name)
	for _, m := range ftpModes {
		if file, ok := strings.CutSuffix(name, m.oldSuffix); ok && v.Mode == FTPUnspecified {
			v.Literal = weburl.Unescape(name)
			v.Mode = m.mode
			name = file
		}
	}
	v.File = weburl.Unescape(name)
	return v, nil
}

func cutTypeCode(s string) (string, FTPMode) {
	if at := len(s) - len(";type=a"); at >= 0 {
		for _, m := range ftpModes {
			if strings.EqualFold(s[at:], m.typeCode) {
				return s[:at], m.mode
			}
		}
	}
	return s, FTPUnspecified
}

// suffix returns today's spelling of the mode, or "" if it has none.
func (mode FTPMode) suffix() string {
	for _, m := range ftpModes {
		if m.mode == mode && m.typeCode != "" {
			return m.typeCode
		} else if m.mode == mode {
			return m.oldSuffix
		}
	}
	return ""
}

// URL builds the URL. It writes the mode as ";type=", except for tenex.
func (v FTP) URL() (weburl.URL, error) {
	if v.Mode != FTPUnspecified && v.Mode.suffix() == "" {
		return weburl.URL{}, fmt.Errorf("the mode %q is not text, binary, directory or tenex", v.Mode)
	}
	if isDots(v.File) {
		return weburl.URL{}, errors.New(`a file cannot be named "." or ".."`)
	}
	path := "/" + joinList(append(slices.Clip(v.Directories), v.File), "/", plainInName) + v.Mode.suffix()
	return server{v.User, v.Password, v.Host, v.Port}.url(secureName("ftp", v.Secure), path)
}

func normalizeFTP(s urlParts) urlParts {
	if path, mode := cutTypeCode(s.path); mode != FTPUnspecified && s.query == "" {
		s.path = path + mode.suffix()
	}
	return s
}
