// Package lanes gives AVX2's and NEON's vectors one set of names, so that a
// kernel is written once for both. A kernel's file needs the build constraint
//
//	goexperiment.simd && (amd64 || arm64)
//
// and may run only if Available is true. The portable simd package would do the
// same, but emulates its vectors on x86 CPUs older than Ice Lake and Zen 3.
package lanes
