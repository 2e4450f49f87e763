package base

import (
	"cmp"
	"errors"

	"github.com/gomca/gomca/internal/objects/errclass"
)

// Handler says what an object's errors do, before they are returned.
type Handler struct {
	// Fatal ends the job.
	Fatal bool
	// Function, if not nil, is the program's own, for objects of the kind For.
	Function func(o *Object, code errclass.Code)
	For      Kind
}

// The predefined handlers.
var (
	ErrorsAreFatal = &Handler{Fatal: true}
	ErrorsAbort    = &Handler{Fatal: true}
	ErrorsReturn   = &Handler{}
)

// Serves says why the handler is not for that kind of object, or is nil.
func (h *Handler) Serves(kind Kind) error {
	if h.Function != nil && h.For != kind {
		return errclass.Errhandler.Errorf("invalid error handler: it was made for a %s", h.For)
	}
	return nil
}

// OwnHandler is nil until the object has been given one.
func (o *Object) OwnHandler() *Handler {
	mu.Lock()
	defer mu.Unlock()
	return o.handler
}

// Handler takes the object's errors.
func (o *Object) Handler() *Handler { return cmp.Or(o.OwnHandler(), ErrorsAreFatal) }

// SetHandler changes that.
func (o *Object) SetHandler(h *Handler) error {
	if err := h.Serves(o.kind); err != nil {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	o.handler = h
	return nil
}

type blamed struct {
	error
	subject *Object
}

func (b blamed) Unwrap() error { return b.error }

// Blame marks an error as o's, for a call that does not have o among its
// arguments. It returns err itself if either is nil.
func (o *Object) Blame(err error) error {
	if err == nil || o == nil {
		return err
	}
	return blamed{err, o}
}

// Blamed returns the object that an error has been marked with, or nil.
func Blamed(err error) *Object {
	b, _ := errors.AsType[blamed](err)
	return b.subject
}
