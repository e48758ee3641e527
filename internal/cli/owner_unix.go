//go:build unix

package cli

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the owner and group of the one that it replaces, as far as the user may.
func keepOwner(name string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && os.Chown(name, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Chown(name, -1, int(stat.Gid))
	}
}
