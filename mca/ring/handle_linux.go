package ring

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/shm"
)

// Handle is what one member needs to join a group.
type Handle struct {
	Slot int
	// Files are the memory; the end of its bell that this member listens to; and
	// the end of each member's bell that others ring, by slot.
	Files []*os.File
}

// FileCount is the length of Files in a group of that many members.
func FileCount(members int) int { return members + 2 }

// Members is the size of the group.
func (h *Handle) Members() int { return len(h.Files) - FileCount(0) }

// Close releases a handle that will not be joined, or has been passed on.
func (h *Handle) Close() error {
	files := h.Files
	h.Files = nil
	return fdpass.Close(files...)
}

// Set is a new group, whose handles have yet to be given out.
type Set struct {
	memory         *os.File
	inboxes, bells []*os.File
}

// Create makes the memory and the bells of a group.
func Create(members int, g Geometry) (*Set, error) {
	l := layout{g, members}
	if err := l.check(); err != nil {
		return nil, err
	}
	memory, err := shm.Create("gomca-rings", int64(l.size()))
	if err != nil {
		return nil, err
	}
	s := &Set{memory: memory, inboxes: make([]*os.File, members), bells: make([]*os.File, members)}
	_, err = memory.WriteAt(l.header(), 0)
	for slot := 0; slot < members && err == nil; slot++ {
		s.inboxes[slot], s.bells[slot], err = fdpass.Pair()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Pair makes a group of two.
func Pair(g Geometry) (a, b *Handle, err error) {
	s, err := Create(2, g)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	a, err = s.Take(0)
	if err != nil {
		return nil, nil, err
	}
	b, err = s.Take(1)
	if err != nil {
		return nil, nil, errors.Join(err, a.Close())
	}
	return a, b, nil
}

// Take gives out a slot's handle, once. The others take that member for dead
// as soon as every copy of the handle is closed.
func (s *Set) Take(slot int) (*Handle, error) {
	if slot < 0 || slot >= len(s.inboxes) || s.inboxes[slot] == nil {
		return nil, fmt.Errorf("slot %d is not free in a group of %d", slot, len(s.inboxes))
	}
	h := &Handle{Slot: slot}
	for _, f := range append([]*os.File{s.memory, s.inboxes[slot]}, s.bells...) {
		fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("copy a descriptor (see ulimit -n): %w", err), h.Close())
		}
		h.Files = append(h.Files, os.NewFile(uintptr(fd), f.Name()))
	}
	s.inboxes[slot].Close()
	s.inboxes[slot] = nil
	return h, nil
}

// Close releases the set. Handles that were taken stay usable.
func (s *Set) Close() error {
	return errors.Join(s.memory.Close(), fdpass.Close(s.inboxes...), fdpass.Close(s.bells...))
}
