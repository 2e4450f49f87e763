package device

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
)

const (
	regionSize = 4 << 20
	// keptStaging is how much may stay registered while nothing uses it.
	keptStaging = 512 << 20
)

// staging is registered memory of the queue's own, for data that no cache takes. A
// program, or Go, may give pages back to the system behind a library's back, which
// would leave a card writing to pages that the program no longer sees.
type staging struct {
	device  Device
	cache   Cache // may be nil
	regions []*region
	total   int
}

type region struct {
	memory []byte
	key    uintptr
	spans  shm.Spans
	blocks int
}

type block struct {
	region      *region
	start, size int
}

func mapMemory(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("map %d bytes for the fabric: %w", size, err)
	}
	return memory, nil
}

func unmapMemory(memory []byte) error { return unix.Munmap(memory) }

func (s *staging) take(size int) (block, error) {
	size = shm.AlignUp(size, shm.CacheLine)
	for {
		for _, r := range s.regions {
			if start, ok := r.spans.Take(size, shm.CacheLine); ok {
				r.blocks++
				return block{r, start, size}, nil
			}
		}
		if err := s.grow(shm.AlignUp(max(size, min(s.total/2, keptStaging)), regionSize)); err != nil {
			return block{}, err
		}
	}
}

func (s *staging) grow(size int) error {
	memory, err := mapMemory(size)
	if err != nil {
		return err
	}
	key, err := s.register(memory)
	if err != nil {
		return errors.Join(err, unmapMemory(memory))
	}
	r := &region{memory: memory, key: key}
	r.spans.Give(0, size)
	s.regions, s.total = append(s.regions, r), s.total+size
	return nil
}

// register has the cache make room, if the limit on locked memory may be in the way.
func (s *staging) register(memory []byte) (uintptr, error) {
	key, err := s.device.Register(memory)
	if err == nil || s.cache == nil {
		return key, err
	}
	if err := s.cache.Trim(true); err != nil {
		return 0, err
	}
	return s.device.Register(memory)
}

func (s *staging) give(b block) error {
	r := b.region
	r.spans.Give(b.start, b.size)
	r.blocks--
	if r.blocks > 0 || s.total <= keptStaging {
		return nil
	}
	if err := s.device.Deregister(r.key); err != nil {
		return err
	}
	s.regions = slices.DeleteFunc(s.regions, func(other *region) bool { return other == r })
	s.total -= len(r.memory)
	return unmapMemory(r.memory)
}

// close follows the device's.
func (s *staging) close() (err error) {
	for _, r := range s.regions {
		err = errors.Join(err, unmapMemory(r.memory))
	}
	return err
}
