package shm

const (
	line = 64
	// cachedCopy is a length that Go still copies through the cache.
	cachedCopy = 256 << 10
	// minWide is the least that is worth copying a line at a time.
	minWide = 4 * line
	// minString is the least that makes up for the start of a string instruction.
	minString = 8 << 10
)

// Copy is copy, for memory that does not overlap. It leaves even a long result
// in the cache, where the next reader finds it twice as fast.
func Copy(dst, src []byte) {
	if n := min(len(dst), len(src)); wide && n >= minWide {
		if n >= minString && !aliased(dst, src) {
			copyString(&dst[0], &src[0], n)
		} else {
			copyLines(&dst[0], &src[0], n)
		}
		return
	}
	for len(src) > cachedCopy && len(dst) > cachedCopy {
		copy(dst, src[:cachedCopy])
		dst, src = dst[cachedCopy:], src[cachedCopy:]
	}
	copy(dst, src)
}

// aliased reports that dst lies so shortly after src, within a page, that the
// processor gives up its fast string copy.
func aliased(dst, src []byte) bool {
	const page = 4096
	return (Address(dst)-Address(src))%page-1 < line-1
}

// Wide reports whether this processor is known to move memory fastest with AVX-512.
func Wide() bool { return wide }

// Overwrites reports whether a [Fill] of n bytes takes whole lines without fetching
// them. Then their last reader need not [Spoil] them.
func Overwrites(n int) bool { return wide && n >= minString }

// Fill is a [Copy] of all of src into memory that another processor has read.
func Fill(dst, src []byte) {
	if Overwrites(len(src)) && aliased(dst, src) {
		fillIndirectly(dst[:len(src)], src)
	} else {
		Copy(dst, src)
	}
}

// fillIndirectly goes through a buffer that is not aliased with dst. The second copy
// costs much less than fetching the lines of dst.
//
//go:noinline
func fillIndirectly(dst, src []byte) {
	new(FillSpace).Fill(dst, src)
}

// FillSpace is room for the use of one Fill at a time.
type FillSpace [16<<10 + line]byte

// Fill is [Fill] for a caller whose stack may be small.
func (space *FillSpace) Fill(dst, src []byte) {
	const step = len(space) - line
	if !Overwrites(len(src)) || !aliased(dst, src) {
		Copy(dst, src)
		return
	}
	via := space[:step]
	if aliased(dst, via) {
		via = space[line:]
	}
	for len(src) > 0 {
		n := min(len(src), step)
		Copy(via, src[:n])
		copyString(&dst[0], &via[0], n)
		dst, src = dst[n:], src[n:]
	}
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
		if wide {
			drainLines(&dst[0], &src[0], whole)
		} else {
			drain(&dst[0], &src[0], whole)
		}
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
