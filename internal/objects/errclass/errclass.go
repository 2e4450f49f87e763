// Package errclass gives errors the classes of the MPI standard, and keeps the
// classes and codes that a program adds.
package errclass

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// Predefined reports whether c is one of the standard's classes.
func (c Code) Predefined() bool { return names[c] != "" }

// Error is the standard's name of a class, such as MPI_ERR_ARG. A class is an
// error so that errors.Is can test for it.
func (c Code) Error() string {
	if !c.Predefined() {
		return "an error of the program's own"
	}
	return "MPI_" + names[c]
}

// Errorf returns an error of that class or code, whose text is only the given one.
func (c Code) Errorf(format string, args ...any) error {
	return &classified{c, fmt.Errorf(format, args...)}
}

type classified struct {
	code Code
	error
}

func (e *classified) Unwrap() error { return e.error }

// Is also holds for the class's sentinel in a lower package.
func (e *classified) Is(target error) bool {
	return target == error(e.code) || slices.Contains(sentinels, sentinel{target, e.code})
}

type sentinel struct {
	err   error
	class Code
}

// sentinels are the errors of the packages below this one that stand for a class.
var sentinels = []sentinel{
	{core.ErrArg, Arg}, {core.ErrBuffer, Buffer}, {core.ErrComm, Comm}, {core.ErrCount, Count},
	{core.ErrOp, Op}, {core.ErrRank, Rank}, {core.ErrRequest, Request}, {core.ErrRoot, Root},
	{core.ErrTag, Tag}, {core.ErrTopology, Topology}, {core.ErrTruncate, Truncate}, {core.ErrType, Type},
	{core.ErrRevoked, Revoked}, {core.ErrPending, ProcFailedPending}, {mca.ErrPeerLost, ProcFailed},
}

// Of returns the class or code of an error: Success for nil, and Other if it has none.
func Of(err error) Code {
	if err == nil {
		return Success
	}
	if e, ok := errors.AsType[*classified](err); ok {
		return e.code
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	for _, s := range sentinels {
		if errors.Is(err, s.err) {
			return s.class
		}
	}
	return Other
}
