package policy

import (
	"testing"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/weburl"
)

func TestActions(t *testing.T) {
	const never, loggedIn, always = 0, 1, 2
	for target, want := range map[string]int{
		"/logout": always, "/users/sign_out": always, "/index.php?title=Special:UserLogout&returnto=A": always,
		"/wp-login.php?action=logout": always, "/?do=logoff": always, "/_logout": always, "/login?logout=1": always,
		"/ucp.php?mode=logout&sid=1": always, "/Account/LogOff.aspx": always, "/logout;jsessionid=1": always,
		"/post.php?post=4&action=trash&_wpnonce=0a1b2c3d4e": always, "/w?action=rollback&token=abc%2B%5C": always,
		"/doku.php?id=a&do=revert&sectok=1": always, "/comment/5/approve?csrf=x": always, "/vote?id=4&auth=9f86d081884c7d65": always,
		"/item/delete/5/5f4dcc3b5aa765d61d8327deb882cf99": always,

		"/admin/shaare/0/pin?token=abc": loggedIn, "/x?action=delete&id=5": loggedIn, "/posts/5/delete": loggedIn, "/logout.html": loggedIn,

		"/doku.php?do=login&sectok=": never, "/list?pageToken=abc": never, "/pic.png?token=abc": never, "/blog/how-to-log-out-of-anything": never,
		"/layout": never, "/img/logout.png": never, "/api/delete": never, "/wiki?action=edit": never, "/checkout": never, "/catalog/outdoor": never,
		"/repo/commit/?id=0e90e4d87cd47f7d265df3b83f070e0f278fee60": never, "/repo/tree/add.c?h=0e90e4d87cd47f7d265df3b83f070e0f278fee60": never,
		"/blog/5/how-to-delete-a-file": never, "/style.css?v=9f86d081884c7d65&update": never, "/blogout": never,
	} {
		for level, credentials := range map[int]bool{loggedIn: true, always: false} {
			r, err := New(settings.Settings{Starts: []string{"http://a.test/"}, Credentials: credentials}.WithDefaults(), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if refused := !r.MayRequest(weburl.MustParse("http://a.test" + target)); refused != (want >= level) {
				t.Errorf("%s, with a login %t: refused %t", target, credentials, refused)
			}
		}
	}
}
