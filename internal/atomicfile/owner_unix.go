//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root can give a file away, and only a member can give it to a group.
func keepOwner(file *os.File, old fs.FileInfo) {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1)
	}
}
