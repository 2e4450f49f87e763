package mca

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The classes of error that the frameworks tell apart, for [errors.Is].
var (
	// ErrUnavailable means that a component has nothing to offer on this host.
	// It is skipped quietly, unless it was asked for by name.
	ErrUnavailable = errors.New("not available")
	// ErrPeerLost means that another rank died, or that the link to it broke.
	ErrPeerLost = errors.New("peer lost")
	// ErrProtocol means that the other side sent something malformed.
	ErrProtocol = errors.New("protocol violation")
	// ErrClosed means that the module or the job has been shut down.
	ErrClosed = errors.New("closed")
	// ErrSetup means that a component could not be selected, opened or started.
	ErrSetup = errors.New("set-up failed")
	// ErrTransfer means that a device or its library failed to move data.
	ErrTransfer = errors.New("transfer failed")
	// ErrTeardown means that a resource could not be released.
	ErrTeardown = errors.New("teardown failed")
	// ErrPlugin means that a plugin process died or did not answer.
	ErrPlugin = errors.New("plugin failed")
)

// Key is the stable name of a kind of error. It is a target for [errors.Is].
type Key string

// Error returns the key.
func (k Key) Error() string { return string(k) }

// Entry is a line of the error catalogue.
type Entry struct {
	Key     Key
	Class   error
	Generic string // what is true of every error with the key
}

var catalogue = map[Key]Entry{}

// Define adds a key to the catalogue. Call it once for each key, when a package
// is initialised.
func Define(key Key, class error, generic string) Key {
	if _, taken := catalogue[key]; taken {
		panic("mca: the error key " + key + " is defined twice")
	}
	catalogue[key] = Entry{key, class, generic}
	return key
}

// Catalogue lists the keys that this program defines, by name.
func Catalogue() []Entry {
	return slices.SortedFunc(maps.Values(catalogue), func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
}

// Error is an error from the catalogue. [errors.Is] finds its key, its class
// and its causes, on either side of a plugin boundary.
type Error struct {
	Entry
	Instance string // the operation, the peer, the library's own words, and the causes
	causes   []error
}

// Errorf returns an [Error] whose instance text and causes are those that
// [fmt.Errorf] would give.
func (k Key) Errorf(format string, args ...any) error {
	instance, entry := fmt.Errorf(format, args...), catalogue[k]
	entry.Key = k
	return &Error{Entry: entry, Instance: instance.Error(), causes: causesOf(instance)}
}

// Error returns the instance text.
func (e *Error) Error() string { return e.Instance }

// Is reports whether target is the error's key or class.
func (e *Error) Is(target error) bool { return target == e.Key || target == e.Class }

// Unwrap returns the causes.
func (e *Error) Unwrap() []error { return e.causes }

// Format prints the instance text, or under %+v the [Stack].
func (e *Error) Format(f fmt.State, verb rune) {
	if verb == 'v' && f.Flag('+') {
		fmt.Fprint(f, Stack(e))
		return
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), e.Instance)
}

func causesOf(err error) []error {
	if many, ok := err.(interface{ Unwrap() []error }); ok {
		return many.Unwrap()
	}
	if cause := errors.Unwrap(err); cause != nil {
		return []error{cause}
	}
	return nil
}

// Stack returns the text of err, and under it a line for each level that has a
// key, outermost first.
func Stack(err error) string {
	levels := levelsOf(err)
	if len(levels) == 0 {
		return err.Error()
	}
	width := 0
	for _, l := range levels {
		width = max(width, len(l.Key))
	}
	text := err.Error() + "\nerror stack:"
	for _, l := range levels {
		text += fmt.Sprintf("\n  %s%s: %s", l.Key, strings.Repeat(".", width-len(l.Key)), l.Generic)
	}
	return text
}

func levelsOf(err error) (levels []Entry) {
	if e, ok := err.(*Error); ok { //nolint:errorlint // this level alone
		levels = append(levels, e.Entry)
	}
	for _, cause := range causesOf(err) {
		levels = append(levels, levelsOf(cause)...)
	}
	return levels
}

var (
	keyUnavailable = Define("unavailable", ErrUnavailable, "a component has nothing to offer on this host")
	keyPeerLost    = Define("peer_lost", ErrPeerLost, "another rank died, or the link to it broke")
)

// Unavailable is how Open declines: the reason is shown on request.
func Unavailable(reason error) error {
	return keyUnavailable.Errorf("%w: %w", ErrUnavailable, reason)
}

// PeerLost reports that rank is gone. It is an [ErrPeerLost].
type PeerLost struct {
	Rank  int
	Cause error
}

// Error names the rank and the cause.
func (e *PeerLost) Error() string { return fmt.Sprintf("lost rank %d: %v", e.Rank, e.Cause) }

// Unwrap returns the same error as one of the catalogue.
func (e *PeerLost) Unwrap() error {
	return keyPeerLost.Errorf("lost rank %d: %w", e.Rank, e.Cause)
}
