//go:build !goexperiment.simd || !amd64

package photo

import "image"

// Without AVX2, the plain loops do all of each row.

func (colorMatrix) convertVectors(_, _, _, _ []uint8) int { return 0 }

func blendChromaVectors([]uint16, []uint8, []uint8) int { return 0 }

func doubleChromaVectors([]uint8, []uint16, uint16, uint16) int { return 0 }

type vectorTaps struct{}

func newVectorTaps([]taps) vectorTaps { return vectorTaps{} }

func (vectorTaps) blendAcross(_, _ []uint8) int { return 0 }

func (taps) blendDownVectors([]uint8, *image.RGBA) int { return 0 }

func bgrVectors([]float32, []uint8) int { return 0 }
