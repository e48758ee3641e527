package links

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

func TestText(t *testing.T) {
	table{
		{"Try http://a/!/ or http://a/b,c;d=e, then HTTPS://a/end.", "http://a/!/ | http://a/b,c;d=e | HTTPS://a/end"},
		{"http://a/Go_(game), (see http://a/b?c=1). [http://a/d] {http://a/e}", "http://a/Go_(game) | http://a/b?c=1 | http://a/d | http://a/e"},
		{`"http://a/1" 'http://a/it's' “http://a/3” *http://a/4* |http://a/5|x`, "http://a/1 | http://a/it's | http://a/3 | http://a/4 | http://a/5"},
		{"http://[::1]:80/a?b[]=1 http://a/é/文。次", "http://[::1]:80/a?b[]=1 | http://a/é/文"},
		{"http://a/1,http://a/2 http://a/?u=http://b/ http://a/x&gt;", "http://a/1 | http://a/2 | http://a/?u=http://b/ | http://a/x"},
		{"www.a.org/b, not awww.no or www. or a.www.no", "http://www.a.org/b"},
		{"ftp://a/b gopher://a/1 gemini://a z39.50r://a/b file:///c", "ftp://a/b | gopher://a/1 | gemini://a | z39.50r://a/b | file:///c"},
		{"mailto:a@b.c, news:comp.lang.* news:none data:see git+https://no sftp://no http:// http://...", "mailto:a@b.c | news:comp.lang.*"},
		{"<http://a/end.> <URL:ftp://a/long-\n   name> <http://a/b c>", "http://a/end. | ftp://a/long-name | http://a/b"},
		{"> see <http://a/wrap\n> ped> now", "http://a/wrapped"},
		{"`text <http://a/b>`_ and http://a/c[label]", "http://a/b | http://a/c[label]"},
		{"[InternetShortcut]\r\nURL=http://a/b\r\n", "http://a/b"},
		{"http://a/1\u00a0x http://a/2\u200b http://a/3\x1a", "http://a/1 | http://a/2 | http://a/3"},
	}.run(t, "text/plain", ref)
	table{{"é http://a/\r\n\r\n <ftp://b/>", "http://a/@1:3 | ftp://b/@3:3"}}.run(t, "text/plain", withPosition)
	table{{"http://a/\xcd", "http://a/м"}}.run(t, "text/plain; charset=koi8-r", ref)
}

func TestCSV(t *testing.T) {
	table{
		{"url,note\nhttp://a/1,first\n\"http://a/2,3\",x\nhttp://a/4,http://a/5\n", "http://a/1 | http://a/2,3 | http://a/4 | http://a/5"},
		{"url;note\nhttp://a/1,2;x, y\nhttp://a/3,4;z, w\n", "http://a/1,2 | http://a/3,4"},
		{"url,note\nhttp://a/1;v=2,x\nhttp://a/3;v=4,y\n", "http://a/1;v=2 | http://a/3;v=4"},
		{"n|url|x\n1|http://a/1|x\n", "http://a/1"},
		{"http://a/1,2\tx\n", "http://a/1,2"},
		{"sep=^\nhttp://a/1,2^x\n", "http://a/1,2"},
		{"http://a/1,first\nhttp://a/2,second\n", "http://a/1 | http://a/2"},
		{"http://a/1;first\nhttp://a/2;second\n", "http://a/1 | http://a/2"},
		{"http://a/1;first;1,5\nhttp://a/2;second;2,5\n", "http://a/1 | http://a/2"},
		{"http://a/1,2;first\n", "http://a/1,2"},
		{"http://a/1;v=2,first\n", "http://a/1;v=2"},
		{"url,n\n" + strings.Repeat(",1\n", 100_000) + "http://a/1,2\n", "http://a/1"},
		{"url\nhttp://a/1,2\nhttp://a/3\n", "http://a/1,2 | http://a/3"},
		{"My links, 2024\n\nurl;note\n;\nhttp://a/1;x\n", "http://a/1"},
		{"url,note\nhttp://a/inc.,\"see http://a/2,\nor \"\"http://a/3\"\".\"\n", "http://a/inc. | http://a/2 | http://a/3"},
		{"note,url\n5\" disk,http://a/1\n\"open,http://a/2\nx, \"http://a/3\" \n", "http://a/1 | http://a/2 | http://a/3"},
		{"a,b\n\"=HYPERLINK(\"\"http://a/1\"\",\"\"x\"\")\",www.a.org\n", "http://a/1 | http://www.a.org"},
		{"a,b\n\"http://a/1,http://a/2\",\"http://a/3;http://a/4\"\n", "http://a/1 | http://a/2 | http://a/3 | http://a/4"},
		{"a,b\nhttp://a/1\u00a0,\u00a0http://a/inc.\u00a0\n", "http://a/1 | http://a/inc."},
		{"url,note\nhttp://a/my file.pdf,x\nhttp://a/2 (the old one),y\n", "http://a/my file.pdf | http://a/2"},
	}.run(t, "text/csv", ref)
	table{{"a\tb\nx, y\thttp://a/1,2\n", "http://a/1,2@2:6"}}.run(t, "text/tab-separated-values", withPosition)
}

func TestBookmarks(t *testing.T) {
	table{
		{`<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3>F</H3><DL><DT><A ICON_URI="http://no/" HREF="http://a/?b&amp;c">A</A><DD>note</DL>`, "http://a/?b&c=A"},
		{"<!DOCTYPE NETSCAPE-Bookmark-file-1><META CHARSET=UTF-8><DT><A HREF=\"http://a/\xe9?\xe9\">\xe9</A>", "http://a/é?é=é"},
	}.run(t, "text/html", withText)
	table{
		{`{"roots": {"bookmark_bar": {"name": "Bar", "children": [{"name": "url", "url": "http:\/\/a\/\u00e9"}]}}}`, "http://a/é=url"},
		{`{"children": [{"uri": "place:sort=8"}, {"uri": "http://a/", "iconUri": "http://no/", "tags": ["url", "no"], "title": "A"}]}`, "http://a/=A"},
	}.run(t, format.Bookmarks, withText)
	d, err := Parse([]byte("[{\"url\": \"http://a/\"},\n{\"url\": "), testBase, format.Bookmarks)
	if want := "bookmarks, line 2: unexpected EOF"; err == nil || err.Error() != want {
		t.Errorf("got error %v, want %s", err, want)
	}
	wantStrings(t, "links before the fault", each(d, withPosition), "http://a/@1:11")
}
