package cabi

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// address is a place in C's memory. It is no Go pointer, because MPI's special
// addresses are small numbers, which Go's runtime takes for corruption.
type address uintptr

// null also holds for the special addresses.
func (a address) null() bool { return a < 4096 }

func (a address) pointer() unsafe.Pointer { return unsafe.Add(nil, a) }

func at[T any](word uintptr) *T { return (*T)(address(word).pointer()) }

func optional[T any](word uintptr) *T {
	if address(word).null() {
		return nil
	}
	return at[T](word)
}

func array[T any](a address, n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(at[T](uintptr(a)), n)
}

// checked is an array that the program gave.
func checked[T any](a address, n int) ([]T, error) {
	switch {
	case n < 0 || n > math.MaxInt32:
		return nil, errclass.Count.Errorf("%v: an array cannot have %d entries", core.ErrCount, n)
	case n > 0 && a.null():
		return nil, errclass.Arg.Errorf("%v: an array of %d entries is a null pointer", core.ErrArg, n)
	}
	return array[T](a, n), nil
}

func (a address) string() string {
	n := 0
	for *at[byte](uintptr(a) + uintptr(n)) != 0 {
		n++
	}
	return string(array[byte](a, n))
}

// put stores as much of text as fits, with its terminator, in room bytes, and returns that length.
func (a address) put(text string, room int) int32 {
	text = text[:min(len(text), room-1)]
	copy(array[byte](a, len(text)+1), text+"\x00")
	return int32(len(text))
}

// offer is MPI's way to return a string of any length: room gives the size of
// the buffer, which may be 0, and takes the size that is needed.
func (a address) offer(text string, room *int32) error {
	switch {
	case *room < 0 || *room > 0 && a.null():
		return errclass.Arg.Errorf("%v: the buffer is a null pointer, or its length %d is negative", core.ErrArg, *room)
	case *room > 0:
		a.put(text, int(*room))
	}
	*room = int32(len(text) + 1)
	return nil
}

// number is a C int, or if wide a number of 64 bits.
type number struct {
	at   address
	wide bool
}

func (n number) get() int { return list(n).get(0) }

// set stores MPI_UNDEFINED for a value that does not fit.
func (n number) set(value int) {
	switch {
	case n.wide:
		*at[int](uintptr(n.at)) = value
	case value != int(int32(value)):
		*at[int32](uintptr(n.at)) = mpiUndefined
	default:
		*at[int32](uintptr(n.at)) = int32(value)
	}
}

// list is an array of numbers.
type list number

func (l list) get(i int) int {
	if l.wide {
		return *at[int](uintptr(l.at) + uintptr(8*i))
	}
	return int(*at[int32](uintptr(l.at) + uintptr(4*i)))
}

func (l list) check(n int) error {
	_, err := checked[byte](l.at, n)
	return err
}

// reader copies lists, and keeps the first error.
type reader struct{ err error }

func (r *reader) ints(l list, n int) []int {
	if r.err == nil {
		r.err = l.check(n)
	}
	if r.err != nil {
		return nil
	}
	values := make([]int, n)
	for i := range values {
		values[i] = l.get(i)
	}
	return values
}

func (r *reader) bools(l list, n int) (flags []bool) {
	for _, value := range r.ints(l, n) {
		flags = append(flags, value != 0)
	}
	return flags
}

// store fills a list that has room for that many, as far as values go.
func (l list) store(values []int, room int) error {
	n := min(room, len(values))
	if err := l.check(n); err != nil {
		return err
	}
	step := address(4)
	if l.wide {
		step = 8
	}
	for i, value := range values[:n] {
		number{l.at + address(i)*step, l.wide}.set(value)
	}
	return nil
}

type handleList address

func (l handleList) first(n int) ([]handle, error) { return checked[handle](address(l), n) }

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// lent holds Go's values while C has their addresses, which puts them on the heap, where they stay in place.
type lent struct{ runtime.Pinner }

func lend[T any](l *lent, value *T) uintptr {
	l.Pin(value)
	return uintptr(unsafe.Pointer(value))
}

// callback runs a function of the program, and turns its result into an error.
func callback(what string, function address, arguments ...uintptr) error {
	var words [6]uintptr
	copy(words[:], arguments)
	if code := host.Call(uintptr(function), words); code != mpiSuccess {
		return errclass.Code(code).Errorf("the program's %s function returned the error %d", what, code)
	}
	return nil
}

// addressOf is for a value that lasts as long as the process.
func addressOf[T any](value *T) address { return address(unsafe.Pointer(value)) }
