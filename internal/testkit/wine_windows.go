//go:build wine

package testkit

import _ "unsafe" // for linkname

// Wine 8 lacks the call by which Go removes a test's folder, and does not say so in the way that makes Go use the older one.
//
//go:linkname deleteTheOlderWay internal/syscall/windows.TestDeleteatFallback
var deleteTheOlderWay bool

func init() { deleteTheOlderWay = true }
