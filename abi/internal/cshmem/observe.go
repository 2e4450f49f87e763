package cshmem

import (
	"bytes"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/symbols"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Observe begins a call that returns to site, or returns nil if calls are not observed.
func Observe(r *Routine, site uintptr) *observe.Call {
	if !observe.On {
		return nil
	}
	return observe.BeginForeign(observe.Foreign{Function: uintptr(unsafe.Pointer(r)), Return: site, Symbols: (*routineSymbols)(r)})
}

type routineSymbols Routine

func (r *routineSymbols) Name(uintptr) string {
	name, _, _ := bytes.Cut(r.name[:], []byte{0})
	return string(name)
}

func (*routineSymbols) Place(address uintptr) string { return symbols.Place(address) }
