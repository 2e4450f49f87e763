package shm

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// window is the unit in which an arena grows and in which others map it.
const window = 16 << 20

// Arena allocates memory that other processes can map, from one sparse file
// that grows. A place in it is named by its offset in that file. The zero value
// is ready, and its methods may be called from any goroutine.
type Arena struct {
	segments atomic.Pointer[[]*segment] // replaced whole, so that Locate takes no lock

	mu    sync.Mutex
	file  *os.File
	size  int
	taken map[int]int // the size of the block at each offset
}

// segment is one mapping of the file. No block spans two.
type segment struct {
	offset int
	mem    []byte
	spans  Spans
}

// Alloc returns n zeroed bytes, aligned to a cache line at least.
func (a *Arena) Alloc(n int) ([]byte, error) {
	if n <= 0 {
		return nil, fmt.Errorf("cannot allocate %d bytes", n)
	}
	if err := CheckSize(n); err != nil {
		return nil, err
	}
	align := CacheLine
	if n >= os.Getpagesize() {
		align = os.Getpagesize()
	}
	size := AlignUp(n, align)
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		for _, s := range a.list() {
			if start, ok := s.spans.Take(size, align); ok {
				a.taken[s.offset+start] = size
				return s.mem[start : start+n : start+n], nil
			}
		}
		if err := a.grow(size); err != nil {
			return nil, err
		}
	}
}

func (a *Arena) grow(need int) (err error) {
	if a.file == nil {
		a.file, err = Create("gomca-arena", 0)
		if err != nil {
			return err
		}
		a.taken = map[int]int{}
	}
	size := AlignUp(max(need, a.size/2), window)
	if err := a.file.Truncate(int64(a.size + size)); err != nil {
		return fmt.Errorf("grow shared memory to %d bytes (see ulimit -f): %w", a.size+size, err)
	}
	mem, err := Map(a.file, int64(a.size), size)
	if err != nil {
		return err
	}
	s := &segment{offset: a.size, mem: mem}
	s.spans.Give(0, size)
	arenaMappings.Store(s, nil)
	a.size += size
	all := append([]*segment{s}, a.list()...)
	a.segments.Store(&all)
	return nil
}

// Free takes back a block that Alloc returned.
func (a *Arena) Free(block []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	s, start := a.find(block)
	if s == nil || a.taken[s.offset+start] == 0 {
		return errors.New("the memory did not come from Alloc, or was freed already")
	}
	size := a.taken[s.offset+start]
	announceDiscard(s.mem[start : start+size])
	if err := Discard(a.file, s.offset+start, s.mem[start:start+size]); err != nil {
		return err
	}
	delete(a.taken, s.offset+start)
	s.spans.Give(start, size)
	return nil
}

// Locate returns the offset of buf, if all of it lies in the arena.
func (a *Arena) Locate(buf []byte) (offset uint64, ok bool) {
	s, start := a.find(buf)
	if s == nil {
		return 0, false
	}
	return uint64(s.offset + start), true
}

// Mapping returns the whole mapping that holds buf, or nil, and its offset in
// the file. A mapping lasts as long as the process.
func (a *Arena) Mapping(buf []byte) (mem []byte, offset int) {
	s, _ := a.find(buf)
	if s == nil {
		return nil, 0
	}
	return s.mem, s.offset
}

// File is what another process needs for a [Remote]. It is nil until the first
// Alloc, and remains the arena's.
func (a *Arena) File() *os.File {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.file
}

func (a *Arena) find(buf []byte) (*segment, int) {
	for _, s := range a.list() {
		if start, ok := OffsetIn(s.mem, buf); ok {
			return s, start
		}
	}
	return nil, 0
}

func (a *Arena) list() []*segment {
	if p := a.segments.Load(); p != nil {
		return *p
	}
	return nil
}
