package cabi

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
)

// failure is an error that knows its MPI code.
type failure struct {
	code int
	text string
}

func (f *failure) Error() string { return f.text }

func failf(code int, format string, args ...any) error {
	return &failure{code, fmt.Sprintf(format, args...)}
}

func badArgument(format string, args ...any) error {
	return failf(mpiErrArg, "invalid argument: "+format, args...)
}

func nullArgument(name string) error { return badArgument("%s is a null pointer", name) }

var classes = map[error]int{
	core.ErrArg: mpiErrArg, core.ErrBuffer: mpiErrBuffer, core.ErrComm: mpiErrComm, core.ErrCount: mpiErrCount,
	core.ErrOp: mpiErrOp, core.ErrRank: mpiErrRank, core.ErrRequest: mpiErrRequest, core.ErrRoot: mpiErrRoot,
	core.ErrTag: mpiErrTag, core.ErrTopology: mpiErrTopology, core.ErrTruncate: mpiErrTruncate, core.ErrType: mpiErrType,
	comm.ErrGroup: mpiErrGroup, comm.ErrDims: mpiErrDims,
}

func codeOf(err error) int {
	if err == nil {
		return mpiSuccess
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f.code
	}
	for sentinel, class := range classes {
		if errors.Is(err, sentinel) {
			return class
		}
	}
	return mpiErrOther
}

// codes needs the lock of details.
var codes = struct {
	added  map[int]*addedCode
	last   int32          // MPI_LASTUSEDCODE points here
	latest map[int]string // what went wrong when each class was last raised
}{map[int]*addedCode{}, mpiErrLastcode, map[int]string{}}

// addedCode is a class or a code of the program's own.
type addedCode struct {
	class int
	text  string
	codes int // of a class
}

func unknownCode(code int) error { return badArgument("%d is no error code", code) }

func errorClass(code int, class *int32) error {
	details.Lock()
	defer details.Unlock()
	switch {
	case classNames[code] != "":
		*class = int32(code)
	case codes.added[code] != nil:
		*class = int32(codes.added[code].class)
	default:
		return unknownCode(code)
	}
	return nil
}

func describeCode(code int) (text string, known bool) {
	details.Lock()
	defer details.Unlock()
	if added := codes.added[code]; added != nil {
		return added.text, true
	}
	return cmp.Or(codes.latest[code], classNames[code]), classNames[code] != ""
}

func errorString(code int, out address, length *int32) error {
	text, known := describeCode(code)
	if !known {
		return unknownCode(code)
	}
	*length = out.put(text, mpiMaxErrorString)
	return nil
}

func addErrorClass(class *int32) error {
	details.Lock()
	defer details.Unlock()
	codes.last++
	*class, codes.added[int(codes.last)] = codes.last, &addedCode{class: int(codes.last)}
	return nil
}

func addErrorCode(class int, code *int32) error {
	details.Lock()
	defer details.Unlock()
	if added := codes.added[class]; classNames[class] == "" && (added == nil || added.class != class) {
		return badArgument("%d is no error class", class)
	}
	if added := codes.added[class]; added != nil {
		added.codes++
	}
	codes.last++
	*code, codes.added[int(codes.last)] = codes.last, &addedCode{class: class}
	return nil
}

func addErrorString(code int, text string) error {
	details.Lock()
	defer details.Unlock()
	switch {
	case codes.added[code] == nil:
		return badArgument("%d is no error code that the program has added", code)
	case len(text) >= mpiMaxErrorString:
		return badArgument("the string has %d bytes, and the limit is %d", len(text), mpiMaxErrorString-1)
	}
	codes.added[code].text = text
	return nil
}

func removeErrorString(code int) error { return addErrorString(code, "") }

func removeErrorCode(isClass bool, code int) error {
	details.Lock()
	defer details.Unlock()
	added := codes.added[code]
	if added == nil || isClass != (added.class == code) || added.text != "" || added.codes > 0 {
		return badArgument("%d was not added as such, or still has a string or codes", code)
	}
	if class := codes.added[added.class]; class != nil {
		class.codes--
	}
	delete(codes.added, code)
	for codes.last > mpiErrLastcode && codes.added[int(codes.last)] == nil {
		codes.last--
	}
	return nil
}
