// Package pick takes elements of a slice by their indices.
package pick

// At returns the values at the indices, in that order.
func At[T any](values []T, indices []int) []T {
	some := make([]T, len(indices))
	for i, index := range indices {
		some[i] = values[index]
	}
	return some
}

// IfAny is [At] for a list that may be absent: nil stays nil.
func IfAny[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	return At(values, indices)
}
