//go:build unix

package hook

import (
	"os/exec"
	"syscall"
)

// endTogether gives the hook a process group: Ctrl-C then does not pass for a crash, and a timeout ends its children too.
func endTogether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
