package window

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/objects/info"
)

const (
	spreadHint    = "alloc_shared_noncontig"
	alignmentHint = "mpi_minimum_memory_alignment"
	// componentHint tells which osc serves the window.
	componentHint = "gomca_osc"
)

// hint is one of the standard's. They promise what a program will not do, and none of
// the routes is quicker for that, so most are only kept.
type hint struct {
	key, initial string
	valid        func(value string) bool
}

var knownHints = []hint{
	{"no_locks", "false", oneOf("true", "false")},
	{"accumulate_ordering", "rar,raw,war,waw", validOrdering},
	{"accumulate_ops", "same_op_no_op", oneOf("same_op", "same_op_no_op")},
	{"mpi_accumulate_granularity", "0", func(value string) bool { return natural(value) >= 0 }},
	{"same_size", "false", oneOf("true", "false")},
	{"same_disp_unit", "false", oneOf("true", "false")},
}

func oneOf(choices ...string) func(string) bool {
	return func(value string) bool { return slices.Contains(choices, value) }
}

func validOrdering(value string) bool {
	unknown := func(word string) bool { return !oneOf("rar", "raw", "war", "waw")(strings.TrimSpace(word)) }
	return value == "none" || !slices.ContainsFunc(strings.Split(value, ","), unknown)
}

// natural returns -1 for anything but a number from 0 up.
func natural(value string) int {
	n, err := strconv.Atoi(value)
	if err != nil {
		return -1
	}
	return max(n, -1)
}

func hintIn(given *info.Info, key string) string {
	value, _ := given.Get(key)
	return strings.ToLower(strings.TrimSpace(value))
}

func (o *Options) spread() bool { return hintIn(o.Hints, spreadHint) == "true" }

// alignment is 0 unless the program has asked for a power of two.
func (o *Options) alignment() int {
	n := natural(hintIn(o.Hints, alignmentHint))
	if n <= 0 || n&(n-1) != 0 || n > 1<<30 {
		return 0
	}
	return n
}

func initialHints(o *Options) *info.Info {
	hints := info.New()
	for _, h := range knownHints {
		hints.Set(h.key, h.initial)
	}
	if o.Flavor == Shared {
		hints.Set(spreadHint, strconv.FormatBool(o.spread()))
	}
	if o.Flavor == Allocated && o.alignment() > 0 {
		hints.Set(alignmentHint, strconv.Itoa(o.alignment()))
	}
	takeHints(hints, o.Hints)
	return hints
}

func takeHints(hints, given *info.Info) {
	for _, h := range knownHints {
		if value := hintIn(given, h.key); h.valid(value) {
			hints.Set(h.key, value)
		}
	}
}

// SetHints takes those of the given hints that it knows, and whose values make sense.
func (w *Win) SetHints(given *info.Info) {
	w.mu.Lock()
	defer w.mu.Unlock()
	takeHints(w.hints, given)
}

// Hints returns a copy of those in force.
func (w *Win) Hints() *info.Info {
	w.mu.Lock()
	defer w.mu.Unlock()
	return info.New(w.hints.All()...)
}

// Component names the osc that serves the window.
func (w *Win) Component() string { return hintIn(w.Hints(), componentHint) }
