package explain

import (
	"cmp"
	"strings"

	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// addSteps says what package fetch does with the view.
func (e *Explanation) addSteps(u weburl.URL, view scheme.View) {
	switch v := view.(type) {
	case scheme.HTTP:
		e.http(u, v)
	case scheme.FTP:
		e.ftp(v)
	case scheme.File:
		e.file(v)
	case scheme.Gopher:
		e.gopher(v)
	case scheme.Gemini:
		e.connect(v.Host, v.Port, true)
		e.step("Send the URL itself as the request, and read the status and the document.")
	case scheme.Mailto:
		e.mailto(v)
	case scheme.News:
		e.news(v)
	case scheme.Terminal:
		e.terminal(v)
	case scheme.Finger:
		e.finger(v)
	case scheme.Whois:
		e.connect(v.Host, v.Port, false)
		e.step("Send the query %s, and read the answer.", quote(v.Query))
	case scheme.WAIS:
		e.wais(v)
	case scheme.Prospero:
		e.prospero(v)
	case scheme.Z3950:
		e.z3950(v)
	case scheme.LDAP:
		e.ldap(v)
	case scheme.MessagePart:
		e.messagePart(v)
	case scheme.Data:
		e.data(u, v)
	default:
		e.step("Hand the URL to a program that knows %s. To wend it has only the common syntax.", u.Scheme())
	}
}

func (e *Explanation) connect(host string, port int, secure bool) {
	e.step("Connect to %s port %d.", host, port)
	if secure {
		e.step("Start TLS.")
	}
}

func (e *Explanation) logIn(user, password string) {
	if password != "" {
		e.step("Log in as %s, with the password in the URL.", quote(user))
	} else if user != "" {
		e.step("Log in as %s.", quote(user))
	}
}

func (e *Explanation) http(u weburl.URL, v scheme.HTTP) {
	e.connect(v.Host, v.Port, v.Secure)
	if v.User != "" || v.Password != "" {
		e.step("Ask for %s (GET) from the site %s, as the user %s.", u.RequestTarget(), u.Host(), quote(v.User))
	} else {
		e.step("Ask for %s (GET) from the site %s.", u.RequestTarget(), u.Host())
	}
	e.step("Read the response, and follow it if it is a redirect.")
}

func (e *Explanation) ftp(v scheme.FTP) {
	e.connect(v.Host, v.Port, v.Secure)
	if v.User == "" {
		e.addDefault("user", "anonymous", "with a mail address for a password")
	}
	e.logIn(cmp.Or(v.User, "anonymous"), v.Password)
	for _, directory := range v.Directories {
		e.step("Change to %s (CWD).", quote(directory))
	}
	if v.Literal != "" {
		e.step("Try the name %s as it stands, and go on only if there is none.", quote(v.Literal))
	}
	switch file := quote(v.File); {
	case v.File == "" && v.Mode == scheme.FTPDirectory:
		e.step("List the names in the directory (NLST).")
	case v.File == "":
		e.step("List the directory.")
	case v.Mode == scheme.FTPDirectory:
		e.step("List the names in %s (NLST).", file)
	case v.Mode == scheme.FTPText:
		e.step("Retrieve %s as text (TYPE A, RETR).", file)
	case v.Mode == scheme.FTPTenex:
		e.step("Retrieve %s in bytes of 8 bits (TYPE L 8, RETR).", file)
	case v.Mode == scheme.FTPBinary:
		e.step("Retrieve %s as binary (TYPE I, RETR).", file)
	default:
		e.addDefault("mode", "binary", "")
		e.step("Retrieve %s as binary (TYPE I, RETR), or list it if it is a directory.", file)
	}
}

func (e *Explanation) file(v scheme.File) {
	if v.Host != "" {
		e.step("Open %s on the machine %s. Only Windows can, as a UNC path.", quote(v.Path), v.Host)
		return
	}
	e.addDefault("host", "this machine", "")
	e.step("Read %s, or list it if it is a folder. No connection is made.", quote(v.Path))
}

func (e *Explanation) gopher(v scheme.Gopher) {
	equivalent, hasEquivalent := v.Equivalent()
	isGateway := hasEquivalent && strings.HasPrefix(v.Selector, "ftp:") && equivalent.Scheme() == "ftp"
	if hasEquivalent && !isGateway {
		e.step("Leave gopher for %s.", equivalent.Redacted())
		return
	}
	e.connect(v.Host, v.Port, v.Secure && v.Type != '2')
	if v.Type == '2' {
		e.step("Look up a name in the CSO phone book, which has a protocol of its own.")
		return
	}
	request := "the selector " + quote(v.Selector)
	if v.Selector == "" {
		request = "an empty selector"
	}
	if v.Search != "" {
		request += ", a tab and the search " + quote(v.Search)
	} else if v.Type == '7' && v.Plus == "" {
		e.step("Ask the person for words to search for.")
		request += ", a tab and those words"
	}
	if v.Plus != "" {
		request += ", a tab and the Gopher+ string " + quote(v.Plus)
	}
	e.step("Send %s.", request)
	if isGateway {
		e.step("Wait while the server, as a gateway, fetches %s.", equivalent)
	}
	if v.Type == '7' {
		e.step("Read the menu of matches.")
	} else {
		e.step("Read the %s.", cmp.Or(v.TypeName(), "item"))
	}
}

func (e *Explanation) mailto(v scheme.Mailto) {
	e.step("Start a message to %s.", cmp.Or(strings.Join(v.To, ", "), "whomever the person chooses"))
	if subject := v.Headers["subject"]; subject != "" {
		e.step("Give it the subject %s.", quote(subject))
	}
	if v.Body != "" {
		e.step("Give it the body %s.", quote(v.Body))
	}
	e.step("Leave it to the person to send. No connection is made.")
}

func (e *Explanation) news(v scheme.News) {
	if v.Host == "" {
		e.addDefault("host", "your own news server", "wend takes it from NNTPSERVER")
		e.step("Connect to your own news server, usually on port %d.", scheme.DefaultPort("news"))
	} else {
		e.connect(v.Host, v.Port, false)
	}
	e.logIn(v.User, v.Password)
	switch {
	case v.MessageID != "":
		e.step("Retrieve the article %s (ARTICLE).", quote("<"+v.MessageID+">"))
	case v.IsPattern():
		e.step("List the groups that match %s (LIST).", quote(v.Group))
	case v.Article > 0:
		e.step("Select the group %s (GROUP).", quote(v.Group))
		e.step("Retrieve article %d (ARTICLE).", v.Article)
	default:
		e.step("Select the group %s (GROUP).", quote(v.Group))
		e.step("List its articles.")
	}
}

func (e *Explanation) terminal(v scheme.Terminal) {
	e.connect(v.Host, v.Port, false)
	if v.Scheme == "rlogin" {
		e.logIn(v.User, "")
	} else if v.User != "" {
		e.step("Advise the person to log in as %s. Nothing is typed for them.", quote(v.User))
	}
	e.step("Hand the %s session to the person. There is no document to retrieve.", v.Scheme)
}

func (e *Explanation) finger(v scheme.Finger) {
	e.connect(v.Host, v.Port, false)
	question := "who is logged in"
	if v.User != "" {
		question = "about " + quote(v.User)
	}
	if v.Verbose {
		question += ", in full (/W)"
	}
	e.step("Ask %s, and read the answer.", question)
}

func (e *Explanation) wais(v scheme.WAIS) {
	e.connect(v.Host, v.Port, false)
	switch {
	case v.Document != "":
		e.step("Retrieve the %s document %s from the database %s.", quote(v.Type), quote(v.Document), quote(v.Database))
	case v.Search != "":
		e.step("Search the database %s for %s, and list the matches.", quote(v.Database), quote(v.Search))
	default:
		e.step("Ask the database %s for its description and catalogue.", quote(v.Database))
	}
}

func (e *Explanation) prospero(v scheme.Prospero) {
	e.step("Address %s port %d, over UDP.", v.Host, v.Port)
	if v.Version != "" {
		e.step("Ask for version %s of the object %s.", quote(v.Version), quote(v.Name))
	} else {
		e.step("Ask for the object %s.", quote(v.Name))
	}
	e.step("List it if it is a directory; otherwise read it, or follow it to where it is kept.")
}

func (e *Explanation) z3950(v scheme.Z3950) {
	e.connect(v.Host, v.Port, false)
	e.step("Open a Z39.50 session (Init).")
	if v.Document == "" {
		return
	}
	e.step("Search %s for %s (Search).", quote(strings.Join(v.Databases, ", ")), quote(v.Document))
	what := "the first record"
	if v.Session {
		what = "the records"
	}
	if v.ElementSet != "" {
		what += ", with the element set " + quote(v.ElementSet)
	}
	if len(v.RecordSyntaxes) == 0 {
		e.addDefault("record syntax", "marc", "")
	}
	e.step("Retrieve %s, as %s (Present).", what, quote(cmp.Or(strings.Join(v.RecordSyntaxes, ","), "marc")))
}

func (e *Explanation) ldap(v scheme.LDAP) {
	if v.Host == "" {
		e.addDefault("host", "your own directory server", "")
		e.step("Connect to your own directory server, usually on port %d.", scheme.DefaultPort("ldap"))
	} else {
		e.connect(v.Host, v.Port, false)
	}
	orDefault := func(label, value, otherwise string) string {
		if value == "" {
			e.addDefault(label, otherwise, "")
		}
		return cmp.Or(value, otherwise)
	}
	attributes := orDefault("attributes", strings.Join(v.Attributes, ", "), "all user attributes")
	reach := map[string]string{"base": "the entry", "one": "the children of", "sub": "everything from"}[orDefault("scope", v.Scope, "base")]
	e.step("Search %s %s for %s.", reach, quote(v.DN), orDefault("filter", v.Filter, "(objectClass=*)"))
	e.step("Read %s of each match. wend itself does not speak LDAP.", attributes)
}

func (e *Explanation) messagePart(v scheme.MessagePart) {
	if v.MessageID != "" {
		e.step("Find the message whose Message-ID is %s among your own.", quote("<"+v.MessageID+">"))
	} else {
		e.step("Take the message in which this URL stands.")
	}
	if v.ContentID != "" {
		e.step("Read its part whose Content-ID is %s.", quote("<"+v.ContentID+">"))
	}
}

func (e *Explanation) data(u weburl.URL, v scheme.Data) {
	if header, _, _ := strings.Cut(u.Path(), ","); !strings.Contains(header, "/") {
		e.addDefault("media type", v.ContentType(), "")
	}
	encoding := "percent-encoding"
	if v.Base64 {
		encoding = "base64"
	}
	e.step("Decode the %s after the comma, which gives %s of %s. No connection is made.",
		encoding, prose.Count(len(v.Bytes), "byte"), v.ContentType())
}
