package atomicfile

import "golang.org/x/sys/unix"

// IsOnSMB tells whether a folder is on an SMB share that Linux has mounted, where locks are mandatory.
func IsOnSMB(folder string) bool {
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil {
		return false
	}
	kind := uint32(disk.Type)
	return kind == unix.SMB2_SUPER_MAGIC || kind == unix.CIFS_SUPER_MAGIC
}
