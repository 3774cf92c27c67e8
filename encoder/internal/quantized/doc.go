// Package quantized is a dense layer in 8-bit integers, about three times as
// fast as float32 on AVX2.
//
// The quickest integer product there multiplies bytes and adds them into
// 16-bit lanes, which ordinary 8-bit values would overflow. So inputs and
// weights are cut into chunks of 128, each lane sums half of a chunk, and each
// chunk has its own scale, which keeps the Euclidean length of both halves
// within 181. By Cauchy and Schwarz no lane's sum then passes 181² < 2¹⁵,
// whatever the input. The error of a product is about 2% of its typical size.
//
// The instruction wants one operand unsigned, so inputs are stored plus 128. A
// lane starts from -128 times the sum of its weights, and may wrap on the way:
// only its last value has to fit.
package quantized
