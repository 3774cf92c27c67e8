// Package cache keeps what is slow to get and can be got again: features,
// text axes and weights. Processes share it without locks, since an entry is a
// file that is named by its inputs and carries a checksum. One that is damaged
// or still being written is simply a miss.
package cache
