package cli

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/cli/cookiefile"
	"github.com/wend/wend/internal/cli/netrc"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// clientFlags are the flags of every command that retrieves URLs.
type clientFlags struct {
	headers     []string
	hostHeaders []string
	userAgent   string
	cacert      string
	insecure    bool
	user        string
	netrcFile   string
	noNetrc     bool
	cookieFile  string
	noCookies   bool

	cookieEntries []cookiefile.Entry // nil until cookieFile is read
}

func (f *clientFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send `'NAME: VALUE'` to the hosts that you name as arguments; @FILE reads one a line")
	flags.StringArrayVar(&f.hostHeaders, "host-header", nil, "send a header to one host: `'HOST[:PORT]=NAME: VALUE'`")
	flags.StringVar(&f.userAgent, "user-agent", "", "send `TEXT` as the User-Agent, in place of wend's name and version")
	flags.StringVar(&f.cacert, "cacert", "", "trust only the certificates in this PEM `FILE`")
	flags.BoolVarP(&f.insecure, "insecure", "k", false, "accept any certificate")
	flags.StringVarP(&f.user, "user", "u", "", "log in to the hosts that you name as arguments with `USER:PASSWORD`")
	flags.StringVar(&f.netrcFile, "netrc-file", "", "read logins from `FILE` (default $NETRC, or ~/.netrc)")
	flags.BoolVar(&f.noNetrc, "no-netrc", false, "do not read logins from a .netrc file")
	flags.StringVar(&f.cookieFile, "cookies", "", "start with the cookies in `FILE`, a Netscape cookies.txt")
	flags.BoolVar(&f.noCookies, "no-cookies", false, "keep no cookies that servers set")
	markRivals(flags, "cookies", "no-cookies")
}

// client returns a client that sends -H and --user only to the origins of
// starts. The caller may set its other fields.
func (f *clientFlags) client(starts []weburl.URL) (*fetch.Client, error) {
	isStart := sameOriginAs(starts)
	if !httpguts.ValidHeaderFieldValue(f.userAgent) {
		return nil, errors.New("--user-agent holds a control character")
	}
	c := &fetch.Client{UserAgent: cmp.Or(f.userAgent, clientUserAgent()), NoCookies: f.noCookies}
	var errs [4]error
	c.Header, errs[0] = f.headerFunc(isStart)
	c.Login, errs[1] = f.loginFunc(isStart)
	c.TLS, errs[2] = f.tlsConfig()
	c.Cookies, errs[3] = f.startingCookies(starts, os.Stderr)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return c, nil
}

// sameOriginAs returns a test for the scheme, host and port of any of starts.
func sameOriginAs(starts []weburl.URL) func(weburl.URL) bool {
	type origin struct {
		scheme string
		clientEndpoint
	}
	origins := map[origin]bool{}
	for _, u := range starts {
		at := clientEndpointOf(u)
		origins[origin{u.Scheme(), at}] = true
		if u.Scheme() == "http" && at.port == 80 { // most such sites send their visitors on to https
			origins[origin{"https", clientEndpoint{at.hostname, 443}}] = true
		}
	}
	return func(u weburl.URL) bool { return origins[origin{u.Scheme(), clientEndpointOf(u)}] }
}

// A clientEndpoint is a host and a port. Port 0 stands for all of them.
type clientEndpoint struct {
	hostname string
	port     int
}

func clientEndpointOf(u weburl.URL) clientEndpoint {
	return clientEndpoint{strings.ToLower(u.Hostname()), scheme.Port(u)}
}

func (f *clientFlags) headerFunc(isStart func(weburl.URL) bool) (func(weburl.URL) http.Header, error) {
	if len(f.headers)+len(f.hostHeaders) == 0 {
		return nil, nil
	}
	forStarts := http.Header{}
	for _, arg := range f.headers {
		if err := addClientHeaders(forStarts, arg); err != nil {
			return nil, fmt.Errorf("--header: %w", err)
		}
	}
	byHost := map[clientEndpoint]http.Header{}
	for _, arg := range f.hostHeaders {
		host, header, found := strings.Cut(arg, "=")
		at, ok := parseClientEndpoint(host)
		if !found || !ok {
			return nil, errors.New("--host-header: expected 'HOST[:PORT]=NAME: VALUE'")
		}
		if byHost[at] == nil {
			byHost[at] = http.Header{}
		}
		if err := addClientHeaders(byHost[at], header); err != nil {
			return nil, fmt.Errorf("--host-header for %s: %w", host, err)
		}
	}
	return func(u weburl.URL) http.Header {
		at := clientEndpointOf(u)
		header := http.Header{}
		if isStart(u) {
			maps.Copy(header, forStarts)
		}
		maps.Copy(header, byHost[clientEndpoint{hostname: at.hostname}])
		maps.Copy(header, byHost[at])
		return header
	}, nil
}

func parseClientEndpoint(s string) (at clientEndpoint, ok bool) {
	u, err := weburl.Parse("http://" + s)
	if err != nil || strings.ContainsAny(s, "/@?#") {
		return at, false
	}
	at.hostname = u.Hostname()
	// The parser drops ":80", which here is not the same as no port.
	if _, port, err := net.SplitHostPort(s); err == nil {
		at.port, _ = strconv.Atoi(port)
	}
	return at, true
}

// addClientHeaders reads curl's forms: "Name: value", "Name:" to remove a
// header, "Name;" for an empty one, and "@FILE". Its errors never quote a
// value, which may be a secret.
func addClientHeaders(header http.Header, arg string) error {
	lines := []string{arg}
	if path, ok := strings.CutPrefix(arg, "@"); ok {
		content, err := os.ReadFile(path)
		if err != nil {
			return cannotRead(path, err)
		}
		lines = strings.FieldsFunc(string(textenc.Decode(content)), func(r rune) bool { return r == '\n' || r == '\r' })
	}
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		name, value, hasColon := strings.Cut(line, ":")
		name, isEmpty := strings.CutSuffix(name, ";")
		name, value = http.CanonicalHeaderKey(name), strings.TrimSpace(value)
		switch {
		case hasColon == isEmpty || !httpguts.ValidHeaderFieldName(name):
			return errors.New("expected 'NAME: VALUE'")
		case !httpguts.ValidHeaderFieldValue(value):
			return fmt.Errorf("the value of %s holds a control character", name)
		case hasColon && value == "":
			header[name] = nil
		default:
			header.Add(name, value)
		}
	}
	return nil
}

func (f *clientFlags) loginFunc(isStart func(weburl.URL) bool) (func(weburl.URL) (string, string, bool), error) {
	logins, err := f.readNetrc()
	if err != nil || f.user == "" && len(logins) == 0 {
		return nil, err
	}
	user, password, _ := strings.Cut(f.user, ":")
	return func(u weburl.URL) (string, string, bool) {
		if f.user != "" && isStart(u) {
			return user, password, true
		}
		// The default entry would otherwise go to any host that a page links to.
		login, ok := logins.Find(strings.Trim(u.Hostname(), "[]"), weburl.Unescape(u.Username()), isStart(u))
		return login.User, login.Password, ok
	}, nil
}

func (f *clientFlags) readNetrc() (netrc.File, error) {
	switch {
	case f.noNetrc:
		return nil, nil
	case f.netrcFile != "":
		return netrc.Read(f.netrcFile)
	}
	return netrc.ReadDefault()
}

func (f *clientFlags) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: f.insecure}
	if f.cacert == "" {
		return config, nil
	}
	pem, err := os.ReadFile(f.cacert)
	if err != nil {
		return nil, fmt.Errorf("--cacert: %w", cannotRead(f.cacert, err))
	}
	config.RootCAs = x509.NewCertPool()
	if cert, err := x509.ParseCertificate(pem); err == nil { // DER, as Windows exports it
		config.RootCAs.AddCert(cert)
	} else if !config.RootCAs.AppendCertsFromPEM(textenc.Decode(pem)) {
		return nil, fmt.Errorf("--cacert: %s holds no PEM certificate", f.cacert)
	}
	return config, nil
}
