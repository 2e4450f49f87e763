package reduce

import (
	"math"

	"github.com/gomca/gomca/internal/elem"
)

// half is an IEEE 754 number of 2 bytes, which Go lacks. The sum or product of two is exact
// as a float64, so it is rounded only once.
type half uint16

const (
	halfSign     = 1 << 15
	halfInfinity = 31 << 10
	halfNaN      = halfInfinity | 1<<9
)

func (h half) float() float64 {
	exponent, fraction := int(h&^halfSign)>>10, float64(h&(1<<10-1))
	var magnitude float64
	switch {
	case h&^halfSign > halfInfinity:
		return math.NaN()
	case h&^halfSign == halfInfinity:
		magnitude = math.Inf(1)
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	default:
		magnitude = math.Ldexp(1<<10+fraction, exponent-25)
	}
	if h&halfSign != 0 {
		return -magnitude
	}
	return magnitude
}

// halfOf rounds to the nearest, and from a tie to the even one.
func halfOf(x float64) half {
	var sign half
	if math.Signbit(x) {
		sign, x = halfSign, -x
	}
	switch {
	case math.IsNaN(x):
		return halfNaN
	case x >= 1<<16:
		return sign | halfInfinity
	}
	_, exponent := math.Frexp(max(x, 0x1p-14))
	// The leading bit, or a carry from rounding, adds to the exponent's field.
	return sign | half((exponent+13)<<10+int(math.RoundToEven(math.Ldexp(x, 11-exponent))))
}

var onReals = map[Kind]func(a, b float64) float64{
	Sum: func(a, b float64) float64 { return a + b }, Prod: func(a, b float64) float64 { return a * b }, Min: math.Min, Max: math.Max,
}

// Half returns a predefined operation on reals of 2 bytes, or nil if it does not fit them.
func Half(k Kind) *Op {
	combine := onReals[k]
	if combine == nil {
		return nil
	}
	return predefinedOf(k, func(a, b half) half { return halfOf(combine(a.float(), b.float())) })
}

// ComplexHalf is Half for pairs of them.
func ComplexHalf(k Kind) *Op {
	if k != Sum && k != Prod {
		return nil
	}
	return predefinedOf(k, func(a, b [2]half) [2]half {
		x, y := complex(a[0].float(), a[1].float()), complex(b[0].float(), b[1].float())
		result := x + y
		if k == Prod {
			result = x * y
		}
		return [2]half{halfOf(real(result)), halfOf(imag(result))}
	})
}

func predefinedOf[T any](k Kind, f func(a, b T) T) *Op {
	return Predefined(k, elem.Size[T](), elem.Size[T](), Of(f, true).Apply)
}
