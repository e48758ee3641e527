package testservers

import (
	"bytes"
	"embed"
	"encoding/hex"
	"io"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The recordings are of freeWAIS-sf 2.2.10 and of Prospero's dirsrv 5.3, with
// some of the documents that they served.
//
//go:embed testdata/wais testdata/prospero
var recordings embed.FS

// Recording returns a file of the recordings, such as "wais/ledger.txt".
func Recording(t testing.TB, name string) []byte {
	t.Helper()
	b, err := recordings.ReadFile("testdata/" + name)
	must(t, err)
	return b
}

func recordingNames(t testing.TB, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(recordings, "testdata/"+pattern)
	must(t, err)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], "testdata/")
	}
	return names
}

// WAIS answers each request that was recorded, byte for byte, as the real
// server did. Any other request fails the test.
func WAIS(t testing.TB) string {
	t.Helper()
	answers := map[string][]byte{}
	for _, name := range recordingNames(t, "wais/*.request.bin") {
		requests := bytes.NewReader(Recording(t, name))
		responses := bytes.NewReader(Recording(t, strings.Replace(name, "request", "response", 1)))
		for requests.Len() > 0 {
			answers[string(readWAISMessage(requests))] = readWAISMessage(responses)
		}
	}
	return Mock(t, func(conn net.Conn) {
		for request := readWAISMessage(conn); request != nil; request = readWAISMessage(conn) {
			answer, ok := answers[string(request)]
			if !ok {
				t.Errorf("no recording of the WAIS request %q", request)
				return
			}
			Say(conn, string(answer))
		}
	})
}

func readWAISMessage(r io.Reader) []byte {
	envelope := make([]byte, 25)
	if _, err := io.ReadFull(r, envelope); err != nil {
		return nil
	}
	size, _ := strconv.ParseInt(string(envelope[:10]), 10, 64)
	body, _ := io.ReadAll(io.LimitReader(r, size))
	return append(envelope, body...)
}

// MockUDP calls answer for each datagram, one at a time, and sends back the
// datagrams that it returns.
func MockUDP(t testing.TB, answer func(request []byte) [][]byte) string {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		buffer := make([]byte, 64<<10)
		for {
			n, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			for _, datagram := range answer(buffer[:n]) {
				_, _ = conn.WriteTo(datagram, from) // A failure looks like a lost datagram.
			}
		}
	})
	t.Cleanup(func() {
		conn.Close()
		running.Wait()
	})
	return conn.LocalAddr().String()
}

// ProsperoRoot is the directory that [Prospero] serves.
const ProsperoRoot = "/srv/prospero/info-tree"

// Prospero replays the real server's datagrams. If lose is not nil, it is asked
// about each datagram in either direction, counted from 1.
func Prospero(t testing.TB, lose func(n int) bool) string {
	t.Helper()
	// Each recording is a list of bursts; all but the first follow an acknowledgement.
	bursts := func(prefix string) (all [][][]byte) {
		for line := range strings.Lines(string(Recording(t, recordingNames(t, "prospero/"+prefix+"*.hex")[0]))) {
			datagram, err := hex.DecodeString(strings.TrimSpace(line[1:]))
			must(t, err)
			if line[0] == '>' {
				all = append(all, nil)
			} else {
				all[len(all)-1] = append(all[len(all)-1], datagram)
			}
		}
		return all
	}
	notFound, notDirectory := bursts("07"), bursts("08")
	answers := map[string][][][]byte{
		"DIRECTORY ASCII " + ProsperoRoot:                                   bursts("01"),
		"GET-OBJECT-INFO #ALL ASCII " + ProsperoRoot + "/hello.txt 0":       bursts("02")[2:],
		"GET-OBJECT-INFO CONTENTS ASCII " + ProsperoRoot + "/hello.txt 0":   bursts("03"),
		"GET-OBJECT-INFO CONTENTS ASCII " + ProsperoRoot + "/sub/bin.dat 0": bursts("04"),
		"GET-OBJECT-INFO CONTENTS ASCII " + ProsperoRoot + "/long.txt 0":    bursts("05"),
		"GET-OBJECT-INFO CONTENTS ASCII " + ProsperoRoot + "/sub/big.txt 0": bursts("06"),
	}
	count := 0
	lost := func([]byte) bool {
		count++
		return lose != nil && lose(count)
	}
	var current [][][]byte
	return MockUDP(t, func(request []byte) [][]byte {
		if lost(request) || len(request) < 9 {
			return nil
		}
		if lines := strings.Split(string(request[9:]), "\n"); len(lines) > 2 {
			current = answers[lines[2]]
			if current == nil {
				current = notFound
				if strings.HasPrefix(lines[2], "DIRECTORY") {
					current = notDirectory
				}
			}
		}
		// Send the rest of the burst that holds the first packet not acknowledged.
		through := int(request[7])<<8 | int(request[8])
		for _, burst := range current {
			if through < len(burst) {
				var out [][]byte
				for _, datagram := range burst[through:] {
					out = append(out, slices.Concat(datagram[:1], request[1:3], datagram[3:]))
				}
				return slices.DeleteFunc(out, lost)
			}
			through -= len(burst)
		}
		return nil
	})
}
