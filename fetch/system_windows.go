package fetch

import (
	"net"
	"syscall"

	"golang.org/x/sys/windows"
)

const errNoLocalAddress = windows.WSAEADDRNOTAVAIL

// shortages returns the errors with which the system says that it has run out of something.
func shortages() []syscall.Errno {
	return []syscall.Errno{
		windows.WSAEMFILE, windows.WSAENOBUFS, windows.WSAEADDRINUSE, errNoLocalAddress,
		windows.ERROR_TOO_MANY_OPEN_FILES, windows.ERROR_NOT_ENOUGH_MEMORY, windows.ERROR_NO_SYSTEM_RESOURCES,
	}
}

func descriptorLimit() int { return ampleDescriptors }

func isQuiet(conn net.Conn) bool { return staysQuiet(conn) }
