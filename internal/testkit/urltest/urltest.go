// Package urltest makes awkward URLs for property tests.
package urltest

import (
	"math/rand/v2"
	"strings"
)

// A Generator gives the same sequence in every run.
type Generator struct{ *rand.Rand }

// New returns a Generator at the start of its sequence.
func New() Generator { return Generator{rand.New(rand.NewPCG(1738, 3986))} }

// Schemes returns every scheme that wend knows, and one that it does not.
func Schemes() []string {
	return strings.Fields(`http https ws wss file ftp ftps gopher gophers gemini mailto news nntp telnet tn3270
		rlogin finger whois wais prospero z39.50r z39.50s ldap cid mid data unknown`)
}

// pieces are what some scheme, or the parser, treats specially.
var pieces = append(strings.Fields(`a b Z 0 1 7 42 / / / // . .. ./ ../ \ ? ? # & = + , ; : @ ! * $ ~ | ^ [ ] < > " ' ( ) {
	% %2 %2e %2E %2f %2F %3f %3B %41 %7e %09 %00 %20 %25 %23 %2C %40 %21 %22 %c3%a9 %0D%0A é ß C: c| a@B.example
	!text !dir !tenex ;type=A ;type=i /W ;OBJECT-VERSION= ;esn= ;rs= ?sub ?BASE text/plain ;base64 ;charset= body= To=`),
	" ", "\t", "\n", "\x00", "\xff")

// OneOf returns one of the choices.
func (g Generator) OneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// Scheme returns one of [Schemes].
func (g Generator) Scheme() string { return g.OneOf(Schemes()...) }

// Text returns a few delimiters, escapes and letters, or nothing.
func (g Generator) Text() string {
	var b strings.Builder
	for range g.IntN(7) {
		b.WriteString(g.OneOf(pieces...))
	}
	return b.String()
}

// URL returns text that is usually a valid URL of the scheme.
func (g Generator) URL(scheme string) string {
	if g.IntN(4) == 0 {
		return scheme + ":" + g.Text() + g.Text()
	}
	return scheme + "://" + g.OneOf("", "", "", "", "ann@", "%61nn:p%40ss@", g.Text()+"@") +
		g.OneOf("example.org", "example.org", "EXAMPLE.org", "bücher.example", "127.0.0.1", "0x7f.1", "[::1]", "", g.Text()) +
		g.OneOf("", "", "", ":70", ":80", ":443", ":021", ":8080") + g.OneOf("", "/"+g.Text(), "/"+g.Text()+g.Text())
}
