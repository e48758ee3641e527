package links

import (
	"testing"

	"github.com/wend/wend/weburl"
)

func TestMenusAndListings(t *testing.T) {
	const menu, ftp = "application/gopher-menu", "text/x-ftp-listing"
	for _, test := range []struct {
		from, mediaType, body string
		want                  []string
	}{
		{
			"gopher://h/1/", menu,
			"iHello\t\tnull.host\t1\r\n1Dir\t/a b\th\t70\r\n0Text\t/caf\xe9?\tg\t7070\t+\r\n+Mirror\t/m\tm\t70\r\n3Oops\t\terror.host\t1\r\n" +
				"hWeb\tURL:http://w/\th\t70\r\n8Login\t\tt\t23\r\n.\r\n1After\t/no\th\t70\r\n",
			[]string{"gopher://h/1/a%20b", "gopher://g:7070/0/caf%E9%3F", "gopher://m/0/m", "http://w/", "telnet://t"},
		},
		{"gopher://h:71/1/dir", menu, "Just text\n0Rel\tf.txt\n1Abs\t/top\n1sub\t\n", []string{"gopher://h:71/0/dir/f.txt", "gopher://h:71/1/top", "gopher://h:71/1/dir/sub"}},
		{"gophers://h:7/1/", menu, "1Own\t/a\th\t7\n1Other\t/b\tg\t70\n", []string{"gophers://h:7/1/a", "gopher://g/1/b"}},
		{"file:///srv/gophermap", menu, "0Rel\ta b.txt\n1Far\t/\tg\n", []string{"file:///srv/a%20b.txt", "gopher://g/1/"}},
		{"gemini://h/a/", "text/gemini", "=>b\n=> /c\tC\n =>no\n=>\n```\n=> no\n```\nhttp://no/\n=> http://w/", []string{"gemini://h/a/b", "gemini://h/c", "http://w/"}},
		{
			"ftp://h/pub;type=d", ftp,
			"total 3\r\ndrwxr-xr-x 2 0 0 4096 Jan  1  2020 ..\r\ndrwxr-xr-x 2 0 0 4096 Jan  1  2020 sub\r\n" +
				"-rw-r--r-- 1 0 0 5 Jan  1 12:00 a:b #1?;%.txt\r\nlrwxrwxrwx 1 0 0 3 Jan  1  2020 new -> sub\r\n",
			[]string{"ftp://h/pub/sub/", "ftp://h/pub/a%3Ab%20%231%3F%3B%25.txt", "ftp://h/pub/new"},
		},
		{"ftp://h/", ftp, "type=dir; d\r\ntype=file;size=1; caf\xe9\r\n", []string{"ftp://h/d/", "ftp://h/caf%E9"}},
		{"nntp://h/g", "text/x-wend-listing", "nntp://h/g/1\tSubject\n\n\tonly a note\nwais://h/db/T/1\n", []string{"nntp://h/g/1", "wais://h/db/T/1"}},
	} {
		d, err := Parse([]byte(test.body), weburl.MustParse(test.from), test.mediaType)
		if err != nil {
			t.Fatal(err)
		}
		wantStrings(t, test.body, resolved(t, d), test.want...)
	}
}

func TestMenuLabels(t *testing.T) {
	table{{"1Caf\xe9\t/\tg\t70\n", "gopher://g/1/=Café"}}.run(t, "application/gopher-menu", withText)
	table{{"a\tThe  label\n", "a=The label"}}.run(t, "text/x-wend-listing", withText)
	table{{"total 1\n-rw-r--r-- 1 0 0 5 Jan  1 12:00 r\n", "r@2:33"}}.run(t, "text/x-ftp-listing", withPosition)
	d := mustParse(t, "## Home\n=> a  The label \n# no", "text/gemini")
	wantStrings(t, "gemtext", append(each(d, withText), d.Title), "a=The label", "Home")
}
