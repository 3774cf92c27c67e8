package atomicfile

import "os"

// Windows refuses to remove a file that is open, so a draft needs no lock.

func hold(string) (release func()) { return func() {} }

func removeUnlessHeld(path string) { _ = os.Remove(path) }
