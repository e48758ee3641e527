package scheme_test

import (
	"fmt"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

func ExampleRead() {
	for _, s := range []string{"ftp://example.org/pub/doc/a.txt;type=a", "gopher://example.org/7/find%09two%20words"} {
		view, err := scheme.Read(weburl.MustParse(s))
		if err != nil {
			panic(err)
		}
		switch v := view.(type) {
		case scheme.FTP:
			fmt.Println(v.Port, v.Directories, v.File, v.Mode)
		case scheme.Gopher:
			fmt.Println(v.Port, v.TypeName(), v.Selector, v.Search)
		}
	}
	// Output:
	// 21 [pub doc] a.txt text
	// 70 search /find two words
}

func ExampleMailto_URL() {
	fmt.Println(scheme.Mailto{To: []string{"listserv@example.org"}, Body: "SUB LIST-L"}.URL())
	// Output: mailto:listserv@example.org?body=SUB%20LIST-L <nil>
}

func ExampleNormalize() {
	fmt.Println(scheme.Normalize(weburl.MustParse("gopher://EXAMPLE.org:70/1")))
	fmt.Println(scheme.Normalize(weburl.MustParse("http://example.org/%7eann/a%2fb")))
	// Output:
	// gopher://example.org/
	// http://example.org/~ann/a%2Fb
}

func ExampleCheck() {
	for _, w := range scheme.Check(weburl.MustParse("ftp://example.org/a.tar!bin")) {
		fmt.Println(w.Code+":", w.Message)
	}
	// Output: obsolete-form: the suffix "!bin" is obsolete; today's spelling is ftp://example.org/a.tar;type=i
}

func ExampleFromGopherItem() {
	fmt.Println(scheme.FromGopherItem('8', "guest", "example.org", 23))
	// Output: telnet://guest@example.org <nil>
}
