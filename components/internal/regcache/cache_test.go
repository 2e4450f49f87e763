//go:build (ucx || ofi) && cgo

package regcache

import (
	"math/rand/v2"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

const bufferSize = 64 << 10

// card numbers its registrations.
type card struct {
	made uintptr
	open map[uintptr]int // the length of each
}

func (c *card) Register(memory []byte) (uintptr, error) {
	c.made++
	c.open[c.made] = len(memory)
	return c.made, nil
}

func (c *card) Deregister(key uintptr) error {
	delete(c.open, key)
	return nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mapAt(t *testing.T, at *byte, flags int) []byte {
	address, err := unix.MmapPtr(-1, 0, unsafe.Pointer(at), bufferSize, unix.PROT_READ|unix.PROT_WRITE, flags|unix.MAP_ANON)
	check(t, err)
	return unsafe.Slice((*byte)(address), bufferSize)
}

func newCache(t *testing.T, limit string) (device.Cache, *card) {
	if !startMonitor() || !watch(mapAt(t, nil, unix.MAP_PRIVATE)) {
		t.Skip("this host has no userfaultfd that watches for writes")
	}
	c := &card{open: map[uintptr]int{}}
	return New(c, params.Of("x_cache_limit", limit).Scope("x")), c
}

// use returns the key of one transfer.
func use(t *testing.T, c device.Cache, memory []byte) uintptr {
	t.Helper()
	key, ok := c.Hold(memory)
	for tries := 0; !ok && tries < 1e6; tries++ { // Go may be giving back some of its heap
		key, ok = c.Hold(memory)
	}
	if !ok {
		t.Fatal("the cache refuses the memory")
	}
	check(t, c.Release(key))
	return key
}

// The oracle is a buffer's key since it last changed.
func TestAKeyLastsExactlyAsLongAsItsPages(t *testing.T) {
	c, _ := newCache(t, "1g")
	random := rand.New(rand.NewPCG(1, 2))
	var buffers [8][]byte
	var keys [8]uintptr
	for i := range buffers {
		buffers[i] = mapAt(t, nil, unix.MAP_PRIVATE)
	}
	var newest uintptr
	for range 1000 {
		i := random.IntN(len(buffers))
		switch b := buffers[i]; random.IntN(6) {
		case 0:
			mapAt(t, &b[0], unix.MAP_PRIVATE|unix.MAP_FIXED)
			keys[i] = 0
		case 1:
			check(t, unix.Madvise(b[bufferSize-os.Getpagesize():], unix.MADV_DONTNEED))
			keys[i] = 0
		case 2:
			from := mapAt(t, nil, unix.MAP_PRIVATE)
			_, err := unix.MremapPtr(unsafe.Pointer(&from[0]), bufferSize, unsafe.Pointer(&b[0]), bufferSize, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
			check(t, err)
			keys[i] = 0
		default:
			key := use(t, c, b)
			if keys[i] != 0 && key != keys[i] || keys[i] == 0 && key <= newest {
				t.Fatalf("got key %d for a buffer whose key was %d, after %d registrations", key, keys[i], newest)
			}
			keys[i], newest = key, max(newest, key)
			if part := use(t, c, b[100:bufferSize/2]); part != key {
				t.Fatalf("a part of the buffer has key %d, and the whole %d", part, key)
			}
		}
	}
}

func TestGoGivingBackItsHeapEndsARegistration(t *testing.T) {
	c, card := newCache(t, "1g")
	use(t, c, make([]byte, 32<<20))
	debug.FreeOSMemory()
	for tries := 0; len(card.open) > 0 && tries < 1e6; tries++ {
		check(t, c.Trim(false))
	}
	if len(card.open) > 0 {
		t.Error("the freed buffer is still registered")
	}
}

func TestOfSharedMemoryOnlyAnArenaIsCached(t *testing.T) {
	c, _ := newCache(t, "1g")
	if _, ok := c.Hold(mapAt(t, nil, unix.MAP_SHARED)); ok {
		t.Error("memory that another process could take pages from is cached")
	}
	var arena shm.Arena
	block, err := arena.Alloc(bufferSize)
	check(t, err)
	if !watch(block) {
		t.Skip("this kernel watches no shared memory for writes")
	}
	first := use(t, c, block)
	check(t, arena.Free(block))
	block, err = arena.Alloc(bufferSize)
	check(t, err)
	if second := use(t, c, block); second == first || use(t, c, block) != second {
		t.Errorf("the keys before and after Free are %d and %d", first, second)
	}
}

func TestTheLimitSparesWhatIsHeld(t *testing.T) {
	c, card := newCache(t, "256k")
	held, _ := c.Hold(mapAt(t, nil, unix.MAP_PRIVATE))
	for range 20 {
		use(t, c, mapAt(t, nil, unix.MAP_PRIVATE))
	}
	if len(card.open) > 5 {
		t.Errorf("%d buffers are registered", len(card.open))
	}
	check(t, c.Trim(true))
	if len(card.open) != 1 || card.open[held] == 0 {
		t.Errorf("%v are left, and %d is held", card.open, held)
	}
}
