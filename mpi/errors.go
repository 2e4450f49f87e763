package mpi

import (
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// The classes of error, for [errors.Is].
var (
	ErrArg       = core.ErrArg       // an argument that no other class covers
	ErrBuffer    = core.ErrBuffer    // a buffer that cannot be used
	ErrComm      = core.ErrComm      // a nil, freed or unsuitable communicator
	ErrCount     = core.ErrCount     // a length that does not fit the call
	ErrOp        = core.ErrOp        // a reduction that does not fit the type
	ErrRank      = core.ErrRank      // a rank outside the communicator
	ErrRequest   = core.ErrRequest   // a request that is used up, or in the wrong state
	ErrRoot      = core.ErrRoot      // a root outside the communicator
	ErrTag       = core.ErrTag       // a tag below 0 or above MaxTag
	ErrTruncate  = core.ErrTruncate  // a message longer than the receive's buffer
	ErrType      = core.ErrType      // an element type that holds a pointer, or does not fit the message
	ErrGroup     = comm.ErrGroup     // a nil or freed group, or one that does not fit the communicator
	ErrTopology  = core.ErrTopology  // a communicator without the topology that the call needs
	ErrDims      = comm.ErrDims      // dimensions that do not fit the ranks or the grid
	ErrTooMany   = comm.ErrTooMany   // no room for another communicator
	ErrFinalized = core.ErrFinalized // a call after Finalize, or a receive from a rank that has called it
)

// The classes of error of dynamic processes.
var (
	ErrSpawn   error = errclass.Spawn   // a job that cannot be started
	ErrPort    error = errclass.Port    // a port that is closed, or at which the other side does not come
	ErrName    error = errclass.Name    // a look-up of a service that is not published
	ErrService error = errclass.Service // a service that cannot be published or unpublished
)

func pointerError[T any]() error {
	return fmt.Errorf("%w %v: %s, which means nothing on another rank", ErrType, reflect.TypeFor[T](), elem.DescribePointer[T]())
}
