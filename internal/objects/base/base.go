// Package base is what communicators, datatypes, sessions, windows and files have
// in common, as far as MPI gives it to each: a name, attributes and an error handler.
package base

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/attr"
)

// Kind is a kind of object, as a message names it.
type Kind string

// The kinds.
const (
	Comm     Kind = "communicator"
	Datatype Kind = "datatype"
	Session  Kind = "session"
	Win      Kind = "window"
	File     Kind = "file"
)

// Object is embedded in each kind of object. Any goroutine may call its methods.
type Object struct {
	// Handle is the number by which the program knows the object, if it has one.
	// Its callbacks are given that.
	Handle     uintptr
	Attributes attr.Set[*Object, uintptr]

	kind    Kind
	name    string
	handler *Handler
}

// Key is the key of an object's attribute.
type Key = attr.Key[*Object, uintptr]

// Owner is any struct that embeds an Object.
type Owner interface{ Base() *Object }

// mu guards every name and handler, which are seldom used.
var mu sync.Mutex

// New returns an object. With a nil handler its errors are fatal.
func New(kind Kind, name string, handler *Handler) Object {
	return Object{kind: kind, name: name, handler: handler}
}

// Base makes an Owner of what embeds o.
func (o *Object) Base() *Object { return o }

// ObjectKind is the kind that o was made with.
func (o *Object) ObjectKind() Kind { return o.kind }

// Name is what SetName gave, or else New.
func (o *Object) Name() string {
	mu.Lock()
	defer mu.Unlock()
	return o.name
}

// SetName names the object.
func (o *Object) SetName(name string) {
	mu.Lock()
	defer mu.Unlock()
	o.name = name
}

// DeleteAttributes comes before the object is freed, which an error prevents.
func (o *Object) DeleteAttributes() error { return o.Attributes.Clear(o) }

// CopyAttributes follows the making of a duplicate.
func (o *Object) CopyAttributes(duplicate *Object) error {
	return o.Attributes.CopyTo(o, &duplicate.Attributes)
}
