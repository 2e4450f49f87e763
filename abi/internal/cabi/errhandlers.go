package cabi

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// errhandler has a handle for as long as the program holds a reference.
type errhandler struct {
	kind       kind // of the objects that it serves, unless it is predefined
	function   address
	handle     handle
	references int
}

var (
	errhandlers  = table[errhandler]{kind: errhandlerKind}
	fatalHandler = &errhandler{handle: mpiErrorsAreFatal}
)

func init() {
	for _, h := range []*errhandler{fatalHandler, {handle: mpiErrorsAbort}, {handle: mpiErrorsReturn}} {
		errhandlers.define(h.handle, h)
	}
}

func (h *errhandler) fatal() bool { return h.handle == mpiErrorsAreFatal || h.handle == mpiErrorsAbort }

// reference needs the lock of details.
func (h *errhandler) reference() handle {
	if h.references++; h.references == 1 && h.function != 0 {
		h.handle = errhandlers.add(h)
	}
	return h.handle
}

func (h *errhandler) serves(k kind) error {
	if h.kind != 0 && h.kind != k {
		return failf(mpiErrErrhandler, "invalid error handler: it was made for a %s", kinds[h.kind].name)
	}
	return nil
}

func createErrhandler(k kind, function address, out *handle) error {
	if function.null() {
		return nullArgument("handler_fn")
	}
	*out = (&errhandler{kind: k, function: function}).reference()
	return nil
}

func setErrhandler(of owner, h *errhandler) error {
	details.Lock()
	defer details.Unlock()
	err := h.serves(of.common().kind)
	if err == nil {
		of.common().handler = h
	}
	return err
}

func getErrhandler(of owner, out *handle) error {
	details.Lock()
	defer details.Unlock()
	*out = cmp.Or(of.common().handler, fatalHandler).reference()
	return nil
}

func errhandlerFree(ref *handle) error {
	h, err := errhandlers.get(*ref)
	if err != nil {
		return err
	}
	details.Lock()
	defer details.Unlock()
	if h.references--; h.references == 0 && h.function != 0 {
		errhandlers.remove(*ref)
	}
	*ref = mpiErrhandlerNull
	return nil
}

func callErrhandler(of owner, code int) error {
	text, _ := describeCode(code)
	of.common().report(code, fmt.Sprintf("the program raised the error %d: %s", code, text))
	return nil
}

// ownHandler is nil until the program sets one.
func (o *object) ownHandler() *errhandler {
	details.Lock()
	defer details.Unlock()
	return o.handler
}

func (o *object) errorsAreFatal() bool { return cmp.Or(o.ownHandler(), fatalHandler).fatal() }

func (o *object) report(code int, message string) {
	switch h := cmp.Or(o.ownHandler(), fatalHandler); {
	case h.fatal():
		Abort(code, message)
	case h.function != 0:
		host.HandleLater(uintptr(h.function), uintptr(o.handle), code)
	}
}

// blamed is an error of an object that is not among the call's arguments.
type blamed struct {
	error
	subject *object
}

func (b blamed) Unwrap() error { return b.error }

func (o *object) blame(err error) error {
	if err == nil || o == nil {
		return err
	}
	return blamed{err, o}
}

// raise passes an error to its handler, and returns its code.
func (c *call) raise(a *Arguments, wide bool, err error) int {
	code, name := codeOf(err), c.name
	if wide {
		name += "_c"
	}
	message := fmt.Sprintf("%s: %v (%s)", name, c.cause(err), cmp.Or(classNames[code], "an error of the program's own"))
	details.Lock()
	codes.latest[code] = message
	details.Unlock()
	c.subjectOf(a, err).report(code, message)
	return code
}

// cause is the text of an error, less the name of a collective that is the call itself.
func (c *call) cause(err error) string {
	collective, rest, _ := strings.Cut(err.Error(), ": ")
	for _, form := range []string{"MPI" + collective, "MPII" + collective, "MPI" + collective + "init"} {
		if strings.EqualFold(form, strings.ReplaceAll(c.name, "_", "")) {
			return rest
		}
	}
	return err.Error()
}

func (c *call) subjectOf(a *Arguments, err error) *object {
	if b, ok := errors.AsType[blamed](err); ok {
		return b.subject
	}
	switch c.subject {
	case commKind:
		if given := comms.find(handle(a[c.position])); given != nil {
			return &given.object
		}
	case sessionKind:
		if given := sessions.find(handle(a[c.position])); given != nil {
			return &given.object
		}
	case errhandlerKind:
		if given := errhandlers.find(handle(a[c.position])); given != nil {
			return &object{handler: given, handle: kinds[given.kind].null}
		}
	}
	// Since MPI 4 an error of no object goes to MPI_COMM_SELF. Older programs set only the world's handler.
	for _, h := range []handle{mpiCommSelf, mpiCommWorld} {
		if fallback := comms.find(h); fallback != nil && fallback.ownHandler() != nil {
			return &fallback.object
		}
	}
	return new(object)
}
