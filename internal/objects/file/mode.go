package file

import (
	"math/bits"
	"os"

	"github.com/gomca/gomca/internal/objects/errclass"
)

// Mode says how a file is opened.
type Mode int

// The flags have the numbers of MPI's standard ABI, which lacks only Truncate.
const (
	Append Mode = 1 << iota
	Create
	DeleteOnClose
	Exclusive
	ReadOnly
	ReadWrite
	Sequential
	UniqueOpen
	WriteOnly

	// Standard is all of the above.
	Standard = WriteOnly<<1 - 1
	// Truncate empties the file.
	Truncate Mode = 1 << 30
)

func (m Mode) check() error {
	var reason string
	switch {
	case m&^(Standard|Truncate) != 0:
		reason = "it has an unknown flag"
	case bits.OnesCount(uint(m&(ReadOnly|ReadWrite|WriteOnly))) != 1:
		reason = "it needs exactly one of read-only, write-only and read-write"
	case m&ReadOnly != 0 && m&(Create|Exclusive|Truncate) != 0:
		reason = "a read-only file cannot be created or emptied"
	case m&ReadWrite != 0 && m&Sequential != 0:
		reason = "a sequential file is either read or written"
	default:
		return nil
	}
	return errclass.Amode.Errorf("invalid access mode %#x: %s", int(m), reason)
}

// flags are those of open(2). Append only moves the pointers, so it has none.
func (m Mode) flags() int {
	flags := os.O_RDONLY
	for mode, flag := range map[Mode]int{WriteOnly: os.O_WRONLY, ReadWrite: os.O_RDWR, Create: os.O_CREATE, Truncate: os.O_TRUNC} {
		if m&mode != 0 {
			flags |= flag
		}
	}
	if m&Create != 0 && m&Exclusive != 0 {
		flags |= os.O_EXCL
	}
	return flags
}

func (m Mode) allows(d Direction, path string) error {
	switch {
	case d == Writing && m&ReadOnly != 0:
		return errclass.ReadOnly.Errorf("%s was opened read-only", path)
	case d == Reading && m&WriteOnly != 0:
		return errclass.Access.Errorf("%s was opened write-only", path)
	}
	return nil
}

func (m Mode) allowsSeeking() error {
	if m&Sequential != 0 {
		return errclass.UnsupportedOperation.Errorf("a sequential file can only be accessed at its shared pointer")
	}
	return nil
}
