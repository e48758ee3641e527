package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// confine drops root, and ends the server even if the test binary is killed.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}
