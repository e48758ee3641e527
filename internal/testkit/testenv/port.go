package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// FreeAddress returns an address of 127.0.0.1 at which nothing listens, and which
// no other test is given until this one ends. It serves a program that must be
// told its port, and a host that is to refuse connections.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		// Systems take their own choices, for port 0, from 32768 up.
		address := fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		// The UDP port of the same number is the claim, which other processes see.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}
