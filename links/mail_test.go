package links

import (
	"strings"
	"testing"
)

const multipartMail = `From: a@b.org
Subject: =?iso-8859-1?q?Caf=E9?=
List-Unsubscribe: <http://a/leave>
Content-Type: multipart/mixed;
 boundary="cut"

http://preamble/
--cut
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Caf=E9 http://a/caf=E9?x=3D1&lo=
ng=3D2
--cut
Content-Type: text/html
Content-Location: http://b/dir/
Content-Transfer-Encoding: base64

PGEgaHJlZj0icGFn
ZSI+UDwvYT4=
--cut
Content-Type: image/png

http://image/
--cut
Content-Type: message/rfc822

Subject: inner

http://a/inner
--cut--
http://epilogue/
`

func TestMail(t *testing.T) {
	if d := mustParse(t, multipartMail, "message/rfc822"); d.Title != "Café" || !d.Links[0].NoFetch {
		t.Errorf("Title = %q, first link = %+v", d.Title, d.Links[0])
	}
	whole := table{{multipartMail, "http://a/leave@3:20 | http://a/café?x=1&long=2@12:8 | http://b/dir/page@19:10 | http://a/inner@30:1"}}
	whole.run(t, "message/rfc822", withPosition)
	whole.run(t, "text/plain", withPosition)
	table{
		{"Subject: see http://a/1\nReceived: from http://no/\n\nhttp://a/2", "http://a/1 | http://a/2"},
		{"http://a/no-header", "http://a/no-header"},
		{"Content-Type: text/plain; format=flowed; delsp=yes\n\nhttp://a/wrap \nped now", "http://a/wrapped"},
		{"Content-Type: multipart/mixed; boundary=wrong\n\n--cut\nhttp://a/", "http://a/"},
		{"Content-Type: multipart/mixed; boundary=cut\n\n--cut\n\nhttp://a/unclosed", "http://a/unclosed"},
	}.run(t, "message/rfc822", ref)
}

func TestMbox(t *testing.T) {
	table{{
		"From a Mon\nContent-Transfer-Encoding: quoted-printable\n\nhttp://a/?x=3D1\n\nFrom here on http://a/2\n\n" +
			"From b Tue\nSubject: s\n\nhttp://a/?y=3D\n",
		"http://a/?x=1@4:1 | http://a/2@6:14 | http://a/?y=3D@11:1",
	}}.run(t, "application/mbox", withPosition)
}

func TestMailNestedTooDeeply(t *testing.T) {
	d := mustParse(t, strings.Repeat("Content-Type: message/rfc822\n\n", 100)+"\nhttp://a/", "message/rfc822")
	if !d.Truncated {
		t.Error("the cut is not reported")
	}
}
