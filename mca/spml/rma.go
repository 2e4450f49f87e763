package spml

import "github.com/gomca/gomca/mca/rma"

// The operations on segments are those of package rma, which documents them.
type (
	Carrier  = rma.Carrier
	Context  = rma.Context
	Request  = rma.Request
	Op       = rma.Op
	Atomic   = rma.Atomic
	AtomicOp = rma.AtomicOp
)

// What a request asks for.
const (
	Put    = rma.Put
	Get    = rma.Get
	Update = rma.Update
	Fence  = rma.Fence
	Quiet  = rma.Quiet
)

// The atomic operations.
const (
	Load        = rma.Load
	Swap        = rma.Swap
	CompareSwap = rma.CompareSwap
	Add         = rma.Add
	And         = rma.And
	Or          = rma.Or
	Xor         = rma.Xor
)

// Within is [rma.Within].
func Within(offset, length uint64, size int) bool { return rma.Within(offset, length, size) }

// PutWord is [rma.PutWord].
func PutWord(dst []byte, value uint64) { rma.PutWord(dst, value) }
