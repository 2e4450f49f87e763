package shmem

import (
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// The classes of error, for [errors.Is].
var (
	ErrArg       = oshmem.ErrArg       // an argument that no other class covers
	ErrPE        = oshmem.ErrPE        // a PE outside the team
	ErrRange     = oshmem.ErrRange     // an offset or a length outside the array
	ErrFreed     = oshmem.ErrFreed     // an array that has been freed, or never allocated
	ErrMismatch  = oshmem.ErrMismatch  // a collective whose arguments differ between PEs, or are bad on another
	ErrNoMemory  = oshmem.ErrNoMemory  // a full symmetric heap
	ErrTeam      = oshmem.ErrTeam      // a nil or destroyed team
	ErrContext   = oshmem.ErrContext   // a nil or destroyed context
	ErrLock      = oshmem.ErrLock      // the release of a lock that is not held
	ErrOp        = core.ErrOp          // a reduction that does not fit the type
	ErrType      = core.ErrType        // an element type that holds a pointer
	ErrFinalized = oshmem.ErrFinalized // a call after the end of Main, or after Finalize
)

func checkType[T any]() error {
	if elem.Plain[T]() {
		return nil
	}
	return fmt.Errorf("%w %v: %s, which means nothing on another PE", ErrType, reflect.TypeFor[T](), elem.DescribePointer[T]())
}
