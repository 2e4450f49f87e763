package ring

// A ring holds records, each at a multiple of 32 bytes and never wrapped:
//
//	0   mark: kind (8 bits), form (2), length of the body (22), stamp (32)
//	8   word
//	16  the body; or, for a pooled or lent one, where it is (8 bytes)
//
// The mark is stored last. Its stamp comes from the record's position in the
// endless stream of bytes, so what an earlier lap left is not taken for a record.
const (
	recordAlign = 32
	recordHead  = 16
	maxLength   = 1<<22 - 1
	// shortBody is the longest body that is faster in the ring than in a chunk,
	// whose lines the reader's prefetcher leaves alone until they are written.
	shortBody = 256

	formInline    = 0 << 8
	formPooled    = 1 << 8 // in a chunk of the writer's pool
	formLent      = 2 << 8 // in the writer's arena
	formPad       = 3 << 8 // no frame: go on at the start of the ring
	formReplySlot = 3 << 8 // in a reply slot, where there are no pads: the body is inline
	formMask      = 3 << 8
)

func stampAt(position uint64) uint32 { return uint32(position/recordAlign) + 1 }

func newMark(kind uint8, form uint64, length int) uint64 {
	return uint64(kind) | form | uint64(length)<<10
}

func markLength(mark uint64) int { return int(mark >> 10 & maxLength) }

func recordSize(inline int) uint64 {
	return uint64(recordHead+inline+recordAlign-1) &^ (recordAlign - 1)
}
