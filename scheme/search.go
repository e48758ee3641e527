package scheme

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// WAIS is a wais URL (RFC 4156). It names a database, a search of one, or a
// document in one.
type WAIS struct {
	Host     string
	Port     int
	Database string
	Search   string
	Type     string // the document's WAIS type, such as "TEXT"
	Document string // the server's own identifier
}

var (
	errNoDatabase = errors.New("the database is missing")
	errWAISForm   = errors.New("a wais path is database, database?search or database/type/document")
)

// ReadWAIS reads a wais URL.
func ReadWAIS(u weburl.URL) (WAIS, error) {
	s, err := readServer(u, "wais")
	if err != nil {
		return WAIS{}, err
	}
	path, search, _ := strings.Cut(escapedTarget(u), "?")
	database, path, _ := strings.Cut(path, "/")
	typ, document, _ := strings.Cut(path, "/")
	v := WAIS{s.host, s.port, weburl.Unescape(database), weburl.Unescape(search), weburl.Unescape(typ), weburl.Unescape(document)}
	if err := v.check(); err != nil {
		return WAIS{}, err
	}
	return v, nil
}

func (v WAIS) check() error {
	if v.Database == "" {
		return errNoDatabase
	}
	if (v.Type == "") != (v.Document == "") || v.Document != "" && v.Search != "" {
		return errWAISForm
	}
	return nil
}

// URL builds the URL.
func (v WAIS) URL() (weburl.URL, error) {
	if err := v.check(); err != nil {
		return weburl.URL{}, err
	}
	target := "/" + escape(v.Database, plainInName)
	if v.Document != "" {
		target += "/" + escape(v.Type, plainInName) + "/" + escape(v.Document, plainInName)
	} else if v.Search != "" {
		target += "?" + escape(v.Search, "")
	}
	return server{host: v.Host, port: v.Port}.url("wais", target)
}

// Z3950 is a z39.50r or z39.50s URL (RFC 2056).
type Z3950 struct {
	Session        bool // z39.50s opens a session; z39.50r retrieves one record
	Host           string
	Port           int
	Databases      []string
	Document       string
	ElementSet     string   // ";esn="
	RecordSyntaxes []string // ";rs="
}

// ReadZ3950 reads a z39.50r or z39.50s URL. It skips unknown extensions.
func ReadZ3950(u weburl.URL) (Z3950, error) {
	s, err := readServer(u, "z39.50r", "z39.50s")
	if err != nil {
		return Z3950{}, err
	}
	target, options, _ := strings.Cut(escapedTarget(u), ";")
	databases, document, _ := strings.Cut(target, "?")
	v := Z3950{
		Session: u.Scheme() == "z39.50s", Host: s.host, Port: s.port,
		Databases: splitList(databases, "+"), Document: weburl.Unescape(document),
	}
	for option := range strings.SplitSeq(options, ";") {
		switch name, value, _ := strings.Cut(option, "="); lowerASCII(name) {
		case "esn":
			v.ElementSet = weburl.Unescape(value)
		case "rs":
			v.RecordSyntaxes = splitList(value, "+")
		}
	}
	if err := v.check(); err != nil {
		return Z3950{}, err
	}
	return v, nil
}

func (v Z3950) check() error {
	if slices.Contains(v.Databases, "") || slices.Contains(v.RecordSyntaxes, "") {
		return errEmptyItem
	}
	if len(v.Databases) == 0 && (!v.Session || v.Document != "") {
		return errNoDatabase
	}
	if v.Document == "" && !v.Session {
		return errors.New("the document identifier is missing")
	}
	return nil
}

// URL builds the URL.
func (v Z3950) URL() (weburl.URL, error) {
	if err := v.check(); err != nil {
		return weburl.URL{}, err
	}
	name, target := "z39.50r", "/"+joinList(v.Databases, "+", "")
	if v.Session {
		name = "z39.50s"
	}
	if v.Document != "" {
		target += "?" + escape(v.Document, "")
	}
	if v.ElementSet != "" {
		target += ";esn=" + escape(v.ElementSet, "")
	}
	if len(v.RecordSyntaxes) > 0 {
		target += ";rs=" + joinList(v.RecordSyntaxes, "+", "")
	}
	return server{host: v.Host, port: v.Port}.url(name, target)
}

// Prospero is a prospero URL (RFC 4157).
type Prospero struct {
	Host    string
	Port    int
	Name    string  // the host-specific object name, which may start with "/"
	Version string  // the field OBJECT-VERSION
	Fields  []Field // the other fields
}

const versionField = "OBJECT-VERSION"

// ReadProspero reads a prospero URL, with the "%00version" of 1994 too.
func ReadProspero(u weburl.URL) (Prospero, error) {
	s, err := readServer(u, "prospero")
	if err != nil {
		return Prospero{}, err
	}
	name, fields, _ := strings.Cut(escapedTarget(u), ";")
	v := Prospero{Host: s.host, Port: s.port}
	v.Name, v.Version, _ = strings.Cut(weburl.Unescape(name), "\x00")
	for field := range strings.SplitSeq(fields, ";") {
		name, value, ok := strings.Cut(field, "=")
		switch {
		case field == "":
		case !ok:
			return Prospero{}, fmt.Errorf(`the field %q has no "="`, field)
		case name == versionField:
			v.Version = weburl.Unescape(value)
		default:
			v.Fields = append(v.Fields, Field{weburl.Unescape(name), weburl.Unescape(value)})
		}
	}
	return v, nil
}

// URL builds the URL, with the version as the first field.
func (v Prospero) URL() (weburl.URL, error) {
	if strings.Contains(v.Name, "\x00") {
		return weburl.URL{}, errors.New("a prospero name cannot hold NUL")
	}
	parts := []string{"/" + escapeOpaque(v.Name, plainInName+"/")}
	if v.Version != "" {
		parts = append(parts, versionField+"="+escape(v.Version, ""))
	}
	for _, f := range v.Fields {
		if f.Name == versionField {
			return weburl.URL{}, errors.New(versionField + " is the version, not one of the other fields")
		}
		parts = append(parts, escape(f.Name, "")+"="+escape(f.Value, ""))
	}
	return server{host: v.Host, port: v.Port}.url("prospero", strings.Join(parts, ";"))
}

// normalizeProspero rewrites the form of 1994.
func normalizeProspero(s urlParts) urlParts {
	if name, version, ok := strings.Cut(s.path, "%00"); ok && s.query == "" && !strings.Contains(s.path, ";") {
		s.path = name + ";" + versionField + "=" + version
	}
	return s
}
