package postgres

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	for name, want := range map[string]string{
		"":                                    "",
		"ann@db:5432/crawl?search_path=a":     "ann@db:5432/crawl?search_path=a",
		"db:5432/crawl?user=ann@db":           "db:5432/crawl?user=ann@db",
		"ann:s3cret@db/crawl":                 "ann:xxxxx@db/crawl",
		"ann:s3?c:r#et@[::1]:5,db":            "ann:xxxxx@[::1]:5,db",
		"db/c?password=s3@cret&sslmode=":      "db/c?password=xxxxx&sslmode=",
		"db?pass%77ord=s3&cret&sslpassword=s": "db?pass%77ord=xxxxx&sslpassword=xxxxx",
		"ann:s3@cret@db/crawl":                "ann:xxxxx@db/crawl",
		"ann:12/34@db/crawl?password=s":       "ann:xxxxx@db/crawl?password=xxxxx",
		"db:5432?password=s3@cret":            "db:xxxxx",
	} {
		if got := Mask("postgres://" + name); got != "postgres://"+want {
			t.Errorf("Mask(%q) = %q, want %q", name, got, want)
		}
	}
}

// FuzzPassword puts any text inside a password, unescaped. Neither end of the
// password may be shown, or be taken for a name that an error would show.
func FuzzPassword(f *testing.F) {
	for _, seed := range []string{"", "@", "/", "?", "#", "&", ":", "%", " ", "/?a=", "@[", "\n", "/@", "?password="} {
		f.Add(seed)
	}
	const secret = "s3cret"
	f.Fuzz(func(t *testing.T, text string) {
		password := secret + text + secret
		names := []string{"postgres://ann:" + password + "@db.invalid/crawl"}
		if strings.Contains(text, "@") && strings.Contains(text, "/") && strings.Contains(text, "=") {
			return // it may spell a whole other URL, which is valid
		}
		if !strings.Contains(text, "&") || !strings.Contains(text, "=") {
			names = append(names, "postgres://db.invalid/crawl?password="+password, "postgres://db.invalid:5432?password="+password)
		}
		for _, name := range names {
			shown := Mask(name)
			if config, err := parseURL(name); err != nil {
				shown += err.Error()
			} else {
				shown += config.Host + config.User + config.Database
			}
			if strings.Contains(shown, secret) {
				t.Errorf("%q shows %q", name, shown)
			}
		}
	})
}
