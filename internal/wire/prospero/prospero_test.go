package prospero

import (
	"errors"
	"net"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
)

func client(t *testing.T, address string, timeout time.Duration) *Client {
	t.Helper()
	conn, err := net.Dial("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return NewClient(conn, timeout)
}

func TestLostDatagramsAreRetried(t *testing.T) {
	// Datagram 1 is the request, 17 asks for an acknowledgement, 18 is that, and 31 is the last.
	for name, lost := range map[string][]int{
		"none": nil, "request": {1}, "first": {2}, "two inside": {5, 9}, "end of window": {17}, "acknowledgement": {18}, "last": {31},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := testservers.Prospero(t, func(n int) bool { return slices.Contains(lost, n) })
			got, ok, err := client(t, address, 3*time.Second).Contents(testservers.ProsperoRoot+"/sub/big.txt", "")
			if !ok || got != string(testservers.Recording(t, "prospero/big.txt")) {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
	}
}

func TestGivesUpWithoutProgress(t *testing.T) {
	for name, answer := range map[string]func([]byte) [][]byte{
		"silence": func([]byte) [][]byte { return nil },
		"garbage": func([]byte) [][]byte { return [][]byte{{0xff, 1, 2}, {}} },
		"duplicates": func(request []byte) [][]byte {
			return [][]byte{{12, request[1], request[2], 0, 1, 0, 0, 0, 0, 0, 0, flagAcknowledge}}
		},
	} {
		if _, err := client(t, testservers.MockUDP(t, answer), 100*time.Millisecond).List("/"); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTokenize(t *testing.T) {
	got, err := tokenize([]byte("LINK  L two' words.txt' ''\n\nA\t'it''s\nhere' ''''"))
	if want := [][]string{{"LINK", "L", "two words.txt", ""}, {"A", "it's\nhere", "'"}}; !reflect.DeepEqual(got, want) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := tokenize([]byte("DATA 'cut")); err == nil {
		t.Error("accepted an open quote")
	}
}

func FuzzResponse(f *testing.F) {
	f.Add([]byte("\x03\x01\x01LINK L FILE a INTERNET-D H(1) ASCII '/a b' 0\n"))
	f.Add([]byte("\x07\x01\x01\x00\x01\x00\x01FORWARDED INTERNET-D H ASCII /a 0"))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if p, ok := parsePacket(datagram); ok {
			if lines, err := parseResponse(slices.Clone(p.payload)); err != nil && lines != nil {
				t.Errorf("got both %q and %v", lines, err)
			}
		}
		token := string(datagram)
		if got, err := tokenize([]byte(quote(token))); !reflect.DeepEqual(got, [][]string{{token}}) {
			t.Errorf("quoted and read back as %q, %v", got, err)
		}
	})
}
