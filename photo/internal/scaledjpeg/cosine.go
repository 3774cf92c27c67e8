package scaledjpeg

// zigzag returns, for each coefficient in the order of the file, its place in a
// block of side×side, or −1; and how many there are up to the last that has one.
func zigzag(side int) (places [64]int8, needed int) {
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			row, column := i, diagonal-i
			if diagonal%2 == 0 {
				row, column = column, row
			}
			if places[k] = -1; row < side && column < side {
				places[k], needed = int8(row*side+column), k+1
			}
			k++
		}
	}
	return places, needed
}

// columnShift and rowShift are the bits that each pass of [inverseCosine] drops.
const columnShift, rowShift = 11, 18

// inverseCosine turns side×side coefficients into pixels around zero, in place:
// the cosines are sampled at the centres of the larger pixels.
//
// The constants have 13 bits, and the columns keep 2 more bits for the rows. At
// full size that gives the very values of libjpeg, which encoders were trained
// on; they notice even a different rounding.
func inverseCosine(b *[64]int32, side int) {
	switch side {
	case 2:
		top, bottom, topSlope, bottomSlope := b[0]+b[2]+4, b[0]-b[2]+4, b[1]+b[3], b[1]-b[3]
		b[0], b[1], b[2], b[3] = (top+topSlope)>>3, (top-topSlope)>>3, (bottom+bottomSlope)>>3, (bottom-bottomSlope)>>3
	case 4:
		for i := range 4 {
			inverse4(b, i, 4, columnShift)
		}
		for i := range 4 {
			inverse4(b, 4*i, 1, rowShift)
		}
	case 8:
		for i := range 8 {
			inverse8(b, i, 8, columnShift)
		}
		for i := range 8 {
			inverse8(b, 8*i, 1, rowShift)
		}
	}
}

// evenPart is the transform of four points, which is also what the even frequencies give of eight.
func evenPart(f0, f1, f2, f3 int32, shift uint8) (_, _, _, _ int32) {
	f0 = f0<<13 + 1<<((shift-1)&31)
	outer, inner := 10703*f1+4433*f3, 4433*f1-10704*f3
	return f0 + f2<<13 + outer, f0 - f2<<13 + inner, f0 - f2<<13 - inner, f0 + f2<<13 - outer
}

func inverse4(b *[64]int32, start, step int, shift uint8) {
	at := func(i int) *int32 { return &b[(start+i*step)&63] }
	shift &= 31
	e0, e1, e2, e3 := evenPart(*at(0), *at(1), *at(2), *at(3), shift)
	*at(0), *at(1), *at(2), *at(3) = e0>>shift, e1>>shift, e2>>shift, e3>>shift
}

func inverse8(b *[64]int32, start, step int, shift uint8) {
	at := func(i int) *int32 { return &b[(start+i*step)&63] }
	shift &= 31
	e0, e1, e2, e3 := evenPart(*at(0), *at(2), *at(4), *at(6), shift)
	f1, f3, f5, f7 := *at(1), *at(3), *at(5), *at(7)
	o0 := 11363*f1 + 9633*f3 + 6437*f5 + 2260*f7
	o1 := 9633*f1 - 2259*f3 - 11362*f5 - 6436*f7
	o2 := 6437*f1 - 11362*f3 + 2261*f5 + 9633*f7
	o3 := 2260*f1 - 6436*f3 + 9633*f5 - 11363*f7
	*at(0), *at(1), *at(2), *at(3) = (e0+o0)>>shift, (e1+o1)>>shift, (e2+o2)>>shift, (e3+o3)>>shift
	*at(7), *at(6), *at(5), *at(4) = (e0-o0)>>shift, (e1-o1)>>shift, (e2-o2)>>shift, (e3-o3)>>shift
}
