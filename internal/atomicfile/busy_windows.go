package atomicfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// InUse tells whether another program keeps a file from being replaced just now.
func InUse(path string) bool { return errors.Is(probe(path), windows.ERROR_SHARING_VIOLATION) }

// probe asks for the access that a rename needs.
func probe(path string) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.DELETE, shareAll, nil, windows.OPEN_EXISTING, 0, 0)
	if err == nil {
		return windows.CloseHandle(handle)
	} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return err
	}
	return nil
}

func mayBeInUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
