//go:build !windows

package console

import "syscall"

const (
	errReset          = syscall.ECONNRESET
	errNoLocalAddress = syscall.EADDRNOTAVAIL
)
