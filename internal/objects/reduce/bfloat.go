package reduce

import "math"

// bfloat is the upper half of a float32.
type bfloat uint16

const bfloatNaN = 0x7fc0

func (b bfloat) float() float64 { return float64(math.Float32frombits(uint32(b) << 16)) }

// bfloatOf rounds to the nearest, and from a tie to the even one. A float32 has over twice
// as many digits, so going by way of one changes no sum or product.
func bfloatOf(x float64) bfloat {
	if math.IsNaN(x) {
		return bfloatNaN
	}
	bits := math.Float32bits(float32(x))
	return bfloat((bits + 0x7fff + bits>>16&1) >> 16)
}

// BFloat is [Half] for the reals of 2 bytes that have the range of a float32.
func BFloat(k Kind) *Op {
	combine := onReals[k]
	if combine == nil {
		return nil
	}
	return predefinedOf(k, func(a, b bfloat) bfloat { return bfloatOf(combine(a.float(), b.float())) })
}
