// Package library holds a collection of photos or features, and all that is known of it.
//
// [Open] returns a [Library], of which every job in the package facefold is asked. It computes
// nothing until it is asked: [Library.Features] embeds the photos, and [Library.Column] gives
// such facts as when each was taken. What it computes goes into a catalogue in the cache.
// What people decide goes into a project, through [Library.Decide].
//
// An int that stands for an item is its place in a [Collection].
package library
