package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func Example() {
	var c fetch.Client
	defer c.Close()

	resp, err := c.Get(context.Background(), weburl.MustParse("data:text/plain,Hello"))
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status, resp.MediaType)
	if _, err := io.Copy(os.Stdout, resp.Body); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ok text/plain
	// Hello
}

// Do makes one hop, and a refusal is a response like any other.
func ExampleClient_Do() {
	site := http.NewServeMux()
	site.Handle("/old", http.RedirectHandler("/new", http.StatusMovedPermanently))
	server := httptest.NewServer(site)
	defer server.Close()

	c := fetch.Client{Timeout: 30 * time.Second}
	defer c.Close()
	for u := weburl.MustParse(server.URL + "/old"); !u.IsZero(); {
		resp, err := c.Do(context.Background(), u)
		if err != nil {
			log.Fatal(err)
		}
		resp.Body.Close()
		fmt.Println(u.Path(), resp.Code, resp.Status)
		u = resp.Location
	}
	// Output:
	// /old 301 redirect
	// /new 404 not found
}

// An Offset resumes a transfer. The response says where its body really starts.
func ExampleClient_Follow() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("first half, second half"))
	}))
	defer server.Close()

	var c fetch.Client
	defer c.Close()
	resp, err := c.Follow(context.Background(), fetch.Request{URL: weburl.MustParse(server.URL), Offset: 12})
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	rest, err := io.ReadAll(resp.Body)
	fmt.Printf("%d %q %v\n", resp.Offset, rest, err)
	// Output: 12 "second half" <nil>
}

// A form is posted, and the redirect that answers it is followed with a GET.
func ExampleRequest_post() {
	site := http.NewServeMux()
	site.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/results/"+r.FormValue("q"), http.StatusSeeOther)
	})
	site.HandleFunc("GET /results/", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(site)
	defer server.Close()

	var c fetch.Client
	defer c.Close()
	resp, err := c.Follow(context.Background(), fetch.Request{
		URL:    weburl.MustParse(server.URL + "/search"),
		Method: http.MethodPost,
		Header: &http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		Body:   "q=tides",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status, resp.URL.Path())
	// Output: ok /results/tides
}

// Allow keeps URLs that strangers supply away from some addresses.
func ExampleClient_allow() {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	c := fetch.Client{Allow: func(addr netip.Addr) bool { return addr.IsGlobalUnicast() && !addr.IsPrivate() }}
	_, err := c.Get(context.Background(), weburl.MustParse(server.URL))
	fmt.Println(errors.Is(err, fetch.ErrForbiddenAddress))
	// Output: true
}
