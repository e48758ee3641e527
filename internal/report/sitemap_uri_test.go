package report

import "testing"

func TestStrictURI(t *testing.T) {
	const want = "http://[::1]/a%5B1%5D/100%25/%C3%A9%C3%A9?q=%7B%7C%5E%7D&b=(c)"
	if got := strictURI("http://[::1]/a[1]/100%/%C3%A9é?q={|^}&b=(c)"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
