package scaledjpeg

// FirstSteps returns the first quantisation table that some segments define, which is the luma's, row after row.
// It is all zeros if they define none.
func FirstSteps(segments [][]byte) (steps [64]int) {
	const headerBytes = 4 // the marker and the length
	var d decoder
	for _, segment := range segments {
		if len(segment) > headerBytes && segment[1] == quantisers {
			d.readQuantisers(segment[headerBytes:])
		}
	}
	places, _ := zigzag(8)
	for k, place := range places {
		steps[place] = int(d.quantisers[0][k])
	}
	return steps
}
