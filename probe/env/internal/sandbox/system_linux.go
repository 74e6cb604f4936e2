package sandbox

import (
	"io/fs"
	"os"
	"syscall"
)

// apart also keeps Ctrl-C from the program, whose end would otherwise pass for its result.
func apart() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if Owner() == nobody {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }
