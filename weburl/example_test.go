package weburl_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wend/wend/weburl"
)

func ExampleParse() {
	u, err := weburl.Parse("HTTPS://Bücher.example:443/a/../new books?lang=de#top")
	if err != nil {
		panic(err)
	}
	fmt.Println(u)
	fmt.Println(u.Origin())
	fmt.Println(weburl.DomainToUnicode(u.Hostname()), weburl.Unescape(u.Path()))
	// Output:
	// https://xn--bcher-kva.example/new%20books?lang=de#top
	// https://xn--bcher-kva.example
	// bücher.example /new books
}

func ExampleError() {
	_, err := weburl.Parse("http://example.org:80a/")
	if e, ok := errors.AsType[*weburl.Error](err); ok {
		fmt.Println(e.Code, e.Offset)
	}
	fmt.Println(err)
	// Output:
	// port-invalid 21
	// invalid URL "http://example.org:80a/": the port is not a number (at byte 21)
}

func ExampleURL_Resolve() {
	page := weburl.MustParse("https://example.org/docs/guide/intro.html")
	for _, href := range []string{"../api/", "#usage", "//example.com"} {
		fmt.Println(page.Resolve(href))
	}
	// Output:
	// https://example.org/docs/api/ <nil>
	// https://example.org/docs/guide/intro.html#usage <nil>
	// https://example.com/ <nil>
}

func ExampleURL_Validate() {
	u, warnings, _ := weburl.URL{}.Validate(`http://example.org\a`)
	fmt.Println(u, warnings)
	// Output: http://example.org/a [a backslash stands for a slash (at byte 18)]
}

func ExampleURL_WithHost() {
	u := weburl.MustParse("https://example.org/a")
	v, _ := u.WithHost("localhost:8443")
	fmt.Println(u, v)
	// Output: https://example.org/a https://localhost:8443/a
}

func ExampleURL_WithoutParams() {
	u := weburl.MustParse("https://example.org/?q=url&utm_source=mail")
	u = u.WithoutParams(func(name, _ string) bool { return strings.HasPrefix(name, "utm_") })
	fmt.Println(u.WithParam("lang", "en GB").WithSortedParams())
	// Output: https://example.org/?lang=en+GB&q=url
}
