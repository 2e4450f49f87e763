package cabi

import (
	"sync/atomic"

	"github.com/gomca/gomca/abi/internal/symbols"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// SitesWanted is C's gomca_sites_wanted. Package main sets it before the first call.
var SitesWanted = new(atomic.Int32)

// observeCalls has C send every wait to Go, and find the site of each call.
func observeCalls() {
	facts.sentRequest = 0
	SitesWanted.Store(1)
}

// EnterObserved is Enter for a call that returns to site.
func EnterObserved(id int, arguments, site uintptr) int {
	call := observe.BeginForeign(observe.Foreign{Function: uintptr(id >> 1), Return: site, Symbols: tableSymbols{}})
	defer call.End()
	return Enter(id, arguments)
}

type tableSymbols struct{}

func (tableSymbols) Name(function uintptr) string { return calls[function].name }

func (tableSymbols) Place(address uintptr) string { return symbols.Place(address) }
