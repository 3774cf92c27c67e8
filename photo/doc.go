// Package photo finds photos in folders, decodes them upright, resizes them,
// and finds and aligns the faces in them.
//
// Every image that it returns is an opaque [image.RGBA] whose bounds start at (0, 0).
package photo
