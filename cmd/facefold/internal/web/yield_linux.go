package web

import "syscall"

// YieldToBrowser lowers the priority of the process, whose fits would otherwise
// hold every core while the browser draws the next photo. Linux keeps a priority for each thread.
func YieldToBrowser() {
	const niceness = 10
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_SETPRIORITY, syscall.PRIO_PROCESS, 0, niceness) // without it the page is only less brisk
}
