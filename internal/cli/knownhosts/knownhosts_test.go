package knownhosts

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheLastLineOfAHostCounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "hosts")
	if pin, err := Find(path, "a:1"); pin != (Pin{}) || err != nil {
		t.Fatalf("without a file: %v, %v", pin, err)
	}
	latest := Pin{"sha256:02", time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}
	for _, pin := range []Pin{{Key: "sha256:01"}, latest} {
		if err := Add(path, "a:1", pin); err != nil {
			t.Fatal(err)
		}
	}
	for host, want := range map[string]Pin{"a:1": latest, "a:2": {}} {
		if got, err := Find(path, host); got != want || err != nil {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
}

func TestAFileSurvivesAnEditor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte("\ufeffa:1 sha256:01\r\n\r\n# note\r\nb:1\tsha256:02"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Add(path, "c:1", Pin{Key: "sha256:03"}); err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{"a:1": "sha256:01", "b:1": "sha256:02", "c:1": "sha256:03"} {
		if got, err := Find(path, host); got.Key != want || err != nil {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
}

func FuzzAddToAnyFile(f *testing.F) {
	f.Add([]byte("\ufeffa:1 sha256:01 2030-01-02T03:04:05Z\r\n# note\nb:1"))
	f.Add([]byte("\xff\xfea\x00:\x001\x00 \x00k\x00\r\x00\n\x00"))
	path := filepath.Join(f.TempDir(), "hosts")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		want := Pin{"sha256:02", time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}
		if err := Add(path, "a:1", want); err != nil {
			t.Fatal(err)
		}
		if got, err := Find(path, "a:1"); got != want || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
