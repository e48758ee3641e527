// Package scheme says what a URL means.
//
// Package weburl parses every URL alike. This package adds what each scheme
// defines: its default port ([Port]), a canonical form for each resource
// ([Normalize]), what is doubtful about a URL ([Check]), and a typed view of
// its fields, such as [FTP] or [Gopher].
//
// A view is a plain struct. A Read function fills it from a URL, and its URL
// method builds one. Its fields are decoded, so they may hold any byte, CR and
// LF included. Host is in lower case and Punycode, with an IPv6 address in
// brackets. Port is the one written, else the default; in building, 0 means the
// default. A view has no fragment, since that is no part of the resource.
package scheme

import "github.com/wend/wend/weburl"

// A View is the typed view of a URL: one of this package's structs.
type View interface {
	// URL builds the URL that the view describes. It fails if the fields
	// contradict each other or cannot be written in a URL.
	URL() (weburl.URL, error)
}

// A row is all that is known about one scheme.
type row struct {
	port int
	view interface {
		read(weburl.URL) (View, error)
	}
	normalize func(urlParts) urlParts // what Normalize does beyond the common rules
}

// lookup is the table of schemes. An unknown scheme has the zero row.
func lookup(name string) row {
	switch name {
	case "http":
		return row{80, reader[HTTP](ReadHTTP), nil}
	case "https":
		return row{443, reader[HTTP](ReadHTTP), nil}
	case "ws":
		return row{80, nil, nil}
	case "wss":
		return row{443, nil, nil}
	case "file":
		return row{0, reader[File](ReadFile), nil}
	case "ftp":
		return row{21, reader[FTP](ReadFTP), normalizeFTP}
	case "ftps":
		return row{990, reader[FTP](ReadFTP), normalizeFTP}
	case "gopher", "gophers":
		return row{70, reader[Gopher](ReadGopher), normalizeGopher}
	case "gemini":
		return row{1965, reader[Gemini](ReadGemini), nil}
	case "mailto":
		return row{0, reader[Mailto](ReadMailto), normalizeMailto}
	case "news", "nntp":
		return row{119, reader[News](ReadNews), normalizeNews}
	case "telnet", "tn3270":
		return row{23, reader[Terminal](ReadTerminal), normalizeTerminal}
	case "rlogin":
		return row{513, reader[Terminal](ReadTerminal), normalizeTerminal}
	case "finger":
		return row{79, reader[Finger](ReadFinger), normalizeFinger}
	case "whois":
		return row{43, reader[Whois](ReadWhois), normalizeRequestLine}
	case "wais":
		return row{210, reader[WAIS](ReadWAIS), nil}
	case "prospero":
		return row{1525, reader[Prospero](ReadProspero), normalizeProspero}
	case "z39.50r", "z39.50s":
		return row{210, reader[Z3950](ReadZ3950), nil}
	case "ldap":
		return row{389, reader[LDAP](ReadLDAP), normalizeLDAP}
	case "cid", "mid":
		return row{0, reader[MessagePart](ReadMessagePart), nil}
	case "data":
		return row{0, reader[Data](ReadData), nil}
	}
	return row{}
}

// A reader adapts a Read function to the table, without allocating.
type reader[V View] func(weburl.URL) (V, error)

func (r reader[V]) read(u weburl.URL) (View, error) {
	v, err := r(u)
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Read returns the typed view of u. For a scheme that has none, it returns nil
// and no error: u's own methods give the common syntax.
func Read(u weburl.URL) (View, error) {
	if view := lookup(u.Scheme()).view; view != nil {
		return view.read(u)
	}
	return nil, nil
}

// DefaultPort returns the port that a scheme, named in lower case, uses when
// none is written. It is 0 for a scheme that is unknown or has no port.
func DefaultPort(name string) int { return lookup(name).port }

// Port returns the port written in u, else its scheme's default, else 0.
func Port(u weburl.URL) int {
	if port, ok := u.Port(); ok {
		return port
	}
	return DefaultPort(u.Scheme())
}
