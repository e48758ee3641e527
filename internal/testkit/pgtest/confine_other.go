//go:build !linux

package pgtest

import "os/exec"

// confine does nothing here, where tests are not run as root.
func confine(*exec.Cmd) {}
