// Package sme keeps GoMLX from using Arm's matrix extension where that would
// give wrong products. Its kernels take the streaming vectors to be 512 bits
// long, as Apple's are, and do not check. Import this package beside GoMLX's
// back end, for its effect.
//
// GoMLX reads its switch while it is initialised. This package comes first
// because its path sorts first and it needs only what GoMLX needs too, so it
// must import nothing more.
package sme
