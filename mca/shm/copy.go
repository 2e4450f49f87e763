package shm

const (
	line = 64
	// cachedCopy is a length that Go still copies through the cache.
	cachedCopy = 256 << 10
)

// Copy is copy, for memory that does not overlap. It leaves even a long result
// in the cache, where the next reader finds it twice as fast.
func Copy(dst, src []byte) {
	for len(src) > cachedCopy && len(dst) > cachedCopy {
		copy(dst, src[:cachedCopy])
		dst, src = dst[cachedCopy:], src[cachedCopy:]
	}
	copy(dst, src)
}

// Spoil prepares memory that this processor has read for another to write
// again, and destroys its contents. The memory should begin a cache line.
//
// AMD's processors take shared lines from each other one at a time, but many
// modified lines at once, so a store to each line makes the writer four times as
// fast. On other processors Spoil does nothing.
func Spoil(mem []byte) {
	if !spoils {
		return
	}
	for i := 0; i < len(mem); i += line {
		mem[i] = 0
	}
}

// Drain is a [Copy] of all of src and then a [Spoil] of it, in one pass.
func Drain(dst, src []byte) {
	dst = dst[:len(src)]
	if whole := len(src) &^ (2*line - 1); spoils && whole > 0 {
		drain(&dst[0], &src[0], whole)
		dst, src = dst[whole:], src[whole:]
	}
	Copy(dst, src)
	Spoil(src)
}

// CopyShort is copy for a src that fits. It copies a single word, the commonest
// message, without a call.
func CopyShort(dst, src []byte) {
	if len(src) == 8 {
		*(*[8]byte)(dst) = [8]byte(src)
	} else {
		copy(dst, src)
	}
}
