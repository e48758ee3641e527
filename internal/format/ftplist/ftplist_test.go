package ftplist

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each line has the entry that it gives: name, directory, link, size and time.
var listingLines = map[string]string{
	"-rw-r--r--    1 0        0            1234 Mar 05  2019 a  b.txt": `"a  b.txt" false "" 1234 2019-03-05 00:00`,
	"drwxr-xr-x+ 2 ftp 4096 Jan  9 08:30 no group":                     `"no group" true "" 4096 2024-01-09 08:30`,
	"-rw-r--r-- 1 u g 1 Dec 31 23:59 last year":                        `"last year" false "" 1 2023-12-31 23:59`,
	"-rw-r--r-- 1 u g 1 Jan  1  2020  2 Feb 3 2021 x":                  `" 2 Feb 3 2021 x" false "" 1 2020-01-01 00:00`,
	"-rw-r--r-- 1 u g 7 2020-02-03 04:05 iso":                          `"iso" false "" 7 2020-02-03 04:05`,
	"-rw-r--r-- 1 u g 7  3. Mär 2020 caf\xe9":                          `"caf\xe9" false "" 7 0001-01-01 00:00`,
	"lrwxrwxrwx 1 u g 3 Jan  1  2020 new -> ../v2":                     `"new" false "../v2" 3 2020-01-01 00:00`,
	"type=file;size=5;modify=20200102030405.678; a; b":                 `"a; b" false "" 5 2020-01-02 03:04`,
	"Type=DIR;UNIX.mode=0755; sub":                                     `"sub" true "" -1 0001-01-01 00:00`,
	"type=file;UNIX.ownername=Ann Lee;size=2; spaced fact":             `"spaced fact" false "" 2 0001-01-01 00:00`,
	"type=OS.unix=slink:/a b;size=4; link":                             `"link" false "/a b" 4 0001-01-01 00:00`,
	"01-02-20  03:04PM       <DIR>          My Folder":                 `"My Folder" true "" -1 2020-01-02 15:04`,
	"01-02-2020  15:04            1,234 a.zip":                         `"a.zip" false "" 1234 2020-01-02 15:04`,
	"+i1.2,m86400,r,s9,\teplf":                                         `"eplf" false "" 9 1970-01-02 00:00`,
	"pub/bare name":                                                    `"bare name" false "" -1 0001-01-01 00:00`,
	"sub/":                                                             `"sub" true "" -1 0001-01-01 00:00`,
	"total 12":                                                         "",
	"type=cdir; /pub":                                                  "",
	"drwxr-xr-x 2 u g 4096 Jan  1  2020 ..":                            "",
}

func TestLines(t *testing.T) {
	now := time.Date(2024, 1, 10, 0, 0, 0, 0, time.UTC)
	for line, want := range listingLines {
		got := ""
		for e := range entries(line+"\r\n", now) {
			got += fmt.Sprintf("%q %v %q %d %s", e.Name, e.Dir, e.Link, e.Size, e.Modified.Format("2006-01-02 15:04"))
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestLineNumbers(t *testing.T) {
	got := slices.Collect(All([]byte("total 2\r\na\r\n\r\nb")))
	if want := []Entry{{Name: "a", Size: -1, Line: 2}, {Name: "b", Size: -1, Line: 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzAll(f *testing.F) {
	for line := range listingLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, listing string) {
		for e := range All([]byte(listing)) {
			if e.Name == "" || e.Name == ".." || e.Size < -1 || !strings.Contains(strings.Split(listing, "\n")[e.Line-1], e.Name) {
				t.Errorf("%q gave %+v", listing, e)
			}
		}
	})
}
