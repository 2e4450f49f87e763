// Package shm is memory shared between processes: nameless sealed files, their
// mappings, the words that synchronise them, and the arena behind mpi.Alloc.
// It holds the frameworks' use of package unsafe.
package shm

import "unsafe"

// CacheLine is the spacing of words that have different writers. It is two
// lines, because processors fetch lines in pairs.
const CacheLine = 128

// Word returns the 64-bit word at offset, which must be a multiple of 8.
func Word(mem []byte, offset int) *uint64 {
	return (*uint64)(unsafe.Pointer((*[8]byte)(mem[offset : offset+8])))
}

// Word32 returns the 32-bit word at offset, which must be a multiple of 4.
func Word32(mem []byte, offset int) *uint32 {
	return (*uint32)(unsafe.Pointer((*[4]byte)(mem[offset : offset+4])))
}

// OffsetIn returns where part begins inside whole, if all of it lies there.
func OffsetIn(whole, part []byte) (int, bool) {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
	return int(offset), offset < uintptr(len(whole)) && len(part) <= len(whole)-int(offset)
}
