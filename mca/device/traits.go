package device

// Traits are what a device may say of itself beyond [Device], by a method
// Traits() Traits. The zero value suits a device without that method.
type Traits struct {
	// Marks reports that a send's Operand, which is below 512, reaches the Operand of the
	// receive, peek or claim that finds the message.
	Marks bool
	// MaxMessage, unless it is 0, is the longest data of a send or a receive. It needs Marks.
	MaxMessage int
	// Unregistered is the longest data that needs no key, even if the device Registers.
	Unregistered int
	// Cache, if not nil, spares long data the copy through the queue's registered memory.
	Cache Cache
	// C lets a C program reach the device without cgo.
	C Entries
}

// Cache registers the program's own memory, and keeps the registrations for as long
// as their pages stay mapped. Closing the device ends them.
type Cache interface {
	// Hold returns a key for memory, until Release. If ok is false the queue copies.
	Hold(memory []byte) (key uintptr, ok bool)
	Release(key uintptr) error
	// Trim ends the registrations of memory that is gone, and with all set each that is not held.
	Trim(all bool) error
}

// Entries are the addresses of C functions that do what the device's methods do, and
// never call Go.
type Entries struct {
	// Handle is the first argument of each.
	Handle uintptr
	// Step is an int (*)(uintptr_t handle, uintptr_t batch, int polls). It returns other
	// than 0 if the device's own Step has something to report.
	Step uintptr
	// Send is an enum sent (*)(uintptr_t handle, int32_t peer, uint64_t bits, const uint8_t *data,
	// size_t length, struct record *spare). It is Inject if spare is NULL. Otherwise it may post
	// the data in place, as the Send of that record, whose fields the queue then fills in.
	Send uintptr
}

func traitsOf(d Device) Traits {
	if described, ok := d.(interface{ Traits() Traits }); ok {
		return described.Traits()
	}
	return Traits{}
}
