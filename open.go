package facefold

import (
	"context"

	"facefold/internal/linalg"
	"facefold/library"
)

// Options says how inputs are read.
type Options = library.Options

// Request is all that [Open] needs.
type Request struct {
	// Inputs are read as by [library.Open].
	Inputs []string
	Options
	LearnRequest
}

// Open is [library.Open] and [Learn] in one step. The library is the result's to close.
func Open(ctx context.Context, r Request) (*Dataset, error) {
	if err := r.Check(r.Options); err != nil {
		return nil, err
	}
	lib, err := library.Open(ctx, r.Inputs, r.Options)
	if err != nil {
		return nil, err
	}
	data, err := Learn(ctx, lib, r.LearnRequest)
	if err != nil {
		lib.Close()
	}
	return data, err
}

// Load is [library.Load]: it returns the features of some inputs, for the packages of numerics.
func Load(ctx context.Context, inputs []string, options Options) (*library.Collection, error) {
	return library.Load(ctx, inputs, options)
}

// CheckSIMD returns an error that gives the right build command if this
// program was built without the SIMD experiment, and is therefore slow.
func CheckSIMD() error { return linalg.CheckSIMD() }
