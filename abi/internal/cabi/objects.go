package cabi

import (
	"github.com/gomca/gomca/internal/objects/base"
)

// object is embedded in everything that has a name, attributes or an error handler.
type object = base.Object

func handleOf(o base.Owner) handle { return handle(o.Base().Handle) }

// publish gives an object its handle.
func publish[T any, P ownerOf[T]](t *table[T], o P) handle {
	h := t.add(o)
	o.Base().Handle = uintptr(h)
	return h
}

// ownerOf is a pointer to a T that embeds an object.
type ownerOf[T any] interface {
	*T
	base.Owner
}

// subjectIn finds the object whose handler takes a call's errors, or nil.
func subjectIn[T any, P ownerOf[T]](t *table[T], h handle) *object {
	if found := t.find(h); found != nil {
		return P(found).Base()
	}
	return nil
}

func setName(of base.Owner, name string) error {
	of.Base().SetName(name)
	return nil
}

// getName also names the null handle.
func getName[T any, P ownerOf[T]](t *table[T], h handle, out address, length *int32) error {
	name := kinds[t.kind].nullName
	if h != kinds[t.kind].null {
		found, err := t.get(h)
		if err != nil {
			return err
		}
		name = P(found).Base().Name()
	}
	*length = out.put(name, mpiMaxObjectName)
	return nil
}
