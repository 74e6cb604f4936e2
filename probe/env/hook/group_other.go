//go:build !unix

package hook

import "os/exec"

func endTogether(*exec.Cmd) {}
