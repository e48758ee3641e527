//go:build unix

package fetch

import (
	"errors"
	"net"
	"syscall"
)

const errNoLocalAddress = syscall.EADDRNOTAVAIL

// shortages returns the errors with which the system says that it has run out of something.
func shortages() []syscall.Errno {
	return []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM, errNoLocalAddress}
}

// descriptorLimit returns how many files and connections the process may have open.
func descriptorLimit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return ampleDescriptors
	}
	return int(min(limit.Cur, ampleDescriptors))
}

// isQuiet reports whether conn is open and has nothing to be read.
func isQuiet(conn net.Conn) bool {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return staysQuiet(conn)
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	var peekErr error
	err = raw.Control(func(fd uintptr) {
		var b [1]byte
		_, _, peekErr = syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK) // Go's sockets do not block.
	})
	return err == nil && errors.Is(peekErr, syscall.EAGAIN)
}
