package shm

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCopiesMatchTheBuiltin(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for name, move := range map[string]func(dst, src []byte){"Copy": Copy, "Fill": Fill, "Drain": Drain} {
		for _, n := range []int{0, 1, 63, 64, 127, 128, 129, 256, 257, 4097, minString, minString + 1, cachedCopy, cachedCopy + 1, 3*cachedCopy - 5} {
			src, dst := make([]byte, n+10), make([]byte, n+10)
			_, _ = random.Read(src)
			_, _ = random.Read(dst)
			want, before := bytes.Clone(dst), bytes.Clone(src)
			copy(want[3:], src[5:5+n])
			move(dst[3:], src[5:5+n])
			if !bytes.Equal(dst, want) {
				t.Errorf("%s of %d bytes: wrong result", name, n)
			}
			if !bytes.Equal(src[:5], before[:5]) || !bytes.Equal(src[5+n:], before[5+n:]) {
				t.Errorf("%s of %d bytes wrote beside its source", name, n)
			}
		}
	}
}

// The way of a long copy depends on how far apart its ends lie within a page.
func TestCopiesAtEveryDistance(t *testing.T) {
	const page, n = 4096, 5*minString + 77
	src, space := make([]byte, n), make([]byte, n+3*page)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(src)
	level := page + int((Address(src)-Address(space))%page)
	for name, move := range map[string]func(dst, src []byte){"Copy": Copy, "Fill": Fill} {
		for at := level - 2*line; at < level+2*line; at++ {
			clear(space)
			move(space[at:], src)
			if !bytes.Equal(space[at:][:n], src) || space[at-1] != 0 || space[at+n] != 0 {
				t.Fatalf("%s at a distance of %d: wrong result", name, at-level)
			}
		}
	}
}
