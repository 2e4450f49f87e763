package datatype

import "unsafe"

// The inner loops of packing. A call of copy costs several times as much as a
// small block, so each size of block has a loop of plain loads and stores. Their
// bounds are checked once, before the loop.

// base returns the first of count blocks, and panics unless all are within bounds.
func (r *rows) base(size, count int) unsafe.Pointer {
	_ = r.bytes[r.first+(count-1)*r.stride:][size-1]
	_ = r.bytes[r.first:][size-1]
	return unsafe.Pointer(&r.bytes[r.first])
}

// copyRows copies count blocks of size bytes. Neither is 0.
func copyRows(to, from *rows, size, count int) {
	dst, src := to.base(size, count), from.base(size, count)
	switch {
	case size == 8:
		copyExact[uint64](dst, src, to.stride, from.stride, count)
	case size == 4:
		copyExact[uint32](dst, src, to.stride, from.stride, count)
	case size == 16:
		copyExact[[16]byte](dst, src, to.stride, from.stride, count)
	case size == 1:
		copyExact[uint8](dst, src, to.stride, from.stride, count)
	case size == 2:
		copyExact[uint16](dst, src, to.stride, from.stride, count)
	case size < 4:
		copyEnds[uint16](dst, src, to.stride, from.stride, count, size)
	case size < 8:
		copyEnds[uint32](dst, src, to.stride, from.stride, count, size)
	case size < 16:
		copyEnds[uint64](dst, src, to.stride, from.stride, count, size)
	case size <= 128:
		copyVectors(dst, src, to.stride, from.stride, count, size)
	default:
		for i := range count {
			copy(to.bytes[to.first+i*to.stride:][:size], from.bytes[from.first+i*from.stride:])
		}
	}
}

func copyExact[B any](dst, src unsafe.Pointer, dstStride, srcStride, count int) {
	d, s := 0, 0
	for ; count >= 4; count, d, s = count-4, d+4*dstStride, s+4*srcStride {
		to, from := unsafe.Add(dst, d), unsafe.Add(src, s)
		*(*B)(to) = *(*B)(from)
		*(*B)(unsafe.Add(to, dstStride)) = *(*B)(unsafe.Add(from, srcStride))
		to, from = unsafe.Add(to, 2*dstStride), unsafe.Add(from, 2*srcStride)
		*(*B)(to) = *(*B)(from)
		*(*B)(unsafe.Add(to, dstStride)) = *(*B)(unsafe.Add(from, srcStride))
	}
	for ; count > 0; count, d, s = count-1, d+dstStride, s+srcStride {
		*(*B)(unsafe.Add(dst, d)) = *(*B)(unsafe.Add(src, s))
	}
}

// copyEnds covers each block with two Bs, which overlap.
func copyEnds[B any](dst, src unsafe.Pointer, dstStride, srcStride, count, size int) {
	last := size - int(unsafe.Sizeof(*(*B)(dst)))
	for d, s := 0, 0; count > 0; count, d, s = count-1, d+dstStride, s+srcStride {
		*(*B)(unsafe.Add(dst, d)) = *(*B)(unsafe.Add(src, s))
		*(*B)(unsafe.Add(dst, d+last)) = *(*B)(unsafe.Add(src, s+last))
	}
}

func copyVectors(dst, src unsafe.Pointer, dstStride, srcStride, count, size int) {
	type vector = [16]byte
	last := size - len(vector{})
	for d, s := 0, 0; count > 0; count, d, s = count-1, d+dstStride, s+srcStride {
		to, from := unsafe.Add(dst, d), unsafe.Add(src, s)
		for i := 0; i < last; i += len(vector{}) {
			*(*vector)(unsafe.Add(to, i)) = *(*vector)(unsafe.Add(from, i))
		}
		*(*vector)(unsafe.Add(to, last)) = *(*vector)(unsafe.Add(from, last))
	}
}

// copyListed copies the blocks at those offsets, all of which lie within memory.
func copyListed(d direction, memory []byte, offsets []int, packed []byte, size int) {
	packed = packed[:len(offsets)*size]
	switch size {
	case 4:
		copyListedExact[uint32](d, memory, offsets, packed)
	case 8:
		copyListedExact[uint64](d, memory, offsets, packed)
	case 16:
		copyListedExact[[16]byte](d, memory, offsets, packed)
	default:
		for i, at := range offsets {
			d.copy(memory[at:], packed[i*size:][:size])
		}
	}
}

func copyListedExact[B any](d direction, memory []byte, offsets []int, packed []byte) {
	base, blocks := unsafe.Pointer(&memory[0]), unsafe.Slice((*B)(unsafe.Pointer(&packed[0])), len(offsets))
	if d == packing {
		for i, at := range offsets {
			blocks[i] = *(*B)(unsafe.Add(base, at))
		}
		return
	}
	for i, at := range offsets {
		*(*B)(unsafe.Add(base, at)) = blocks[i]
	}
}
