package cabi

import "github.com/gomca/gomca/internal/reduce"

const longDoubleSize = 16

func longDouble(op uintptr) *reduce.Op {
	return reduce.New(longDoubleSize, true, func(dst, a, b []byte) { host.ReduceLongDouble(op, mpiLongDouble, dst, a, b) })
}

// LongDouble has the reductions of a type that Go lacks.
var LongDouble = map[reduce.Kind]*reduce.Op{
	reduce.Sum: longDouble(mpiSum), reduce.Prod: longDouble(mpiProd), reduce.Min: longDouble(mpiMin), reduce.Max: longDouble(mpiMax),
}
