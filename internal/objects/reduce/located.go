package reduce

import "github.com/gomca/gomca/internal/elem"

// Loc is a value and where it was found.
type Loc[V Real] struct {
	Value V
	Index int
}

func located[V Real](largest bool) *Op {
	return Of(func(a, b Loc[V]) Loc[V] {
		if prefers(largest, a.Value, a.Index, b.Value, b.Index) {
			return b
		}
		return a
	}, true)
}

// prefers reports whether MinLoc, or MaxLoc if largest is set, takes value y at
// index j over value x at index i. As with Min and Max a NaN beats any number.
// Among equals the lower index wins.
func prefers[V, I Real](largest bool, x V, i I, y V, j I) bool {
	xNaN, yNaN := x != x, y != y
	switch {
	case xNaN != yNaN:
		return yNaN
	case xNaN || x == y:
		return j < i
	}
	return y > x == largest
}

// Located returns MinLoc, or MaxLoc if largest is set, for pairs that are packed
// without padding: a V and then an I.
func Located[V, I Real](largest bool) *Op {
	split := elem.Size[V]()
	size := split + elem.Size[I]()
	op := New(size, true, func(dst, a, b []byte) {
		for at := 0; at < len(dst); at += size {
			x, y := a[at:at+size], b[at:at+size]
			if prefers(largest, elem.Slice[V](x)[0], elem.Slice[I](x[split:])[0], elem.Slice[V](y)[0], elem.Slice[I](y[split:])[0]) {
				x = y
			}
			copy(dst[at:], x)
		}
	})
	kind := MinLoc
	if largest {
		kind = MaxLoc
	}
	op.ID = idOf(kind, pairClasses+int(elem.Kind[V]())*int(types)+int(elem.Kind[I]()))
	return op
}
