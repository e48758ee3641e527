package console

import "golang.org/x/sys/windows"

// Windows has its own numbers for the errors of sockets.
const (
	errReset          = windows.WSAECONNRESET
	errNoLocalAddress = windows.WSAEADDRNOTAVAIL
)
