//go:build !linux

package sandbox

import (
	"io/fs"
	"syscall"
)

// There is no bubblewrap here, so nothing is ever started.
func apart() *syscall.SysProcAttr { return nil }

func isOwn(fs.FileInfo) bool { return false }
