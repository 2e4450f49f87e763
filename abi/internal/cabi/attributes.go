package cabi

import (
	"slices"

	"github.com/gomca/gomca/mca/pml"
)

// keyval has a handle until it has been freed and no attribute uses it.
type keyval struct {
	kind                kind
	copy, delete, state address
	handle              handle
	uses                int
	freed               bool
}

type attribute struct {
	key   *keyval
	value address
}

var keyvals = table[keyval]{kind: keyvalKind}

func createKeyval(k kind, copy, delete address, out *int32, state address) error {
	key := &keyval{kind: k, copy: copy, delete: delete, state: state}
	key.handle = keyvals.add(key)
	*out = int32(key.handle)
	return nil
}

func keyOf(k kind, number int) (*keyval, error) {
	if mpiTagUb <= number && number <= mpiUniverseSize {
		return nil, failf(mpiErrKeyval, "invalid key: %d is a predefined one, which only a communicator has, and which cannot change", number)
	}
	key, err := keyvals.get(handle(number))
	if err == nil && key.kind != k {
		return nil, failf(mpiErrKeyval, "invalid key: it was made for a %s", kinds[key.kind].name)
	}
	return key, err
}

// count needs the lock of details.
func (key *keyval) count(uses int) {
	if key.uses += uses; key.uses == 0 && key.freed {
		keyvals.remove(key.handle)
	}
}

func freeKeyval(k kind, ref *int32) error {
	key, err := keyOf(k, int(*ref))
	if err != nil {
		return err
	}
	details.Lock()
	defer details.Unlock()
	key.freed, *ref = true, mpiKeyvalInvalid
	key.count(0)
	return nil
}

func (o *object) allAttributes() []attribute {
	details.Lock()
	defer details.Unlock()
	return slices.Clone(o.attributes)
}

func (o *object) attribute(key *keyval) (value address, found bool) {
	details.Lock()
	defer details.Unlock()
	for _, a := range o.attributes {
		if a.key == key {
			return a.value, true
		}
	}
	return 0, false
}

// change replaces the attribute of a key by none, or by one.
func (o *object) change(key *keyval, with ...attribute) {
	details.Lock()
	defer details.Unlock()
	before := len(o.attributes)
	o.attributes = append(slices.DeleteFunc(o.attributes, func(a attribute) bool { return a.key == key }), with...)
	key.count(len(o.attributes) - before)
}

// replace is change after the key's delete function has agreed.
func (o *object) replace(key *keyval, with ...attribute) error {
	if value, found := o.attribute(key); found && !key.delete.null() {
		if err := callback("delete", key.delete, uintptr(o.handle), uintptr(key.handle), uintptr(value), uintptr(key.state)); err != nil {
			return err
		}
	}
	o.change(key, with...)
	return nil
}

func setAttr(of owner, number int, value address) error {
	key, err := keyOf(of.common().kind, number)
	if err != nil {
		return err
	}
	return of.common().replace(key, attribute{key, value})
}

func deleteAttr(of owner, number int) error {
	key, err := keyOf(of.common().kind, number)
	if err != nil {
		return err
	}
	return of.common().replace(key)
}

func getAttr(of owner, number int, out *address, flag *int32) error {
	key, err := keyOf(of.common().kind, number)
	if err != nil {
		return err
	}
	value, found := of.common().attribute(key)
	if *flag = truth(found); found {
		*out = value
	}
	return nil
}

// environment has the values of the predefined attributes. MPI lets those that are nil be unset.
var environment = map[int]*int32{
	mpiTagUb: new(int32(pml.MaxTag)), mpiIo: new(int32(mpiAnySource)), mpiHost: new(int32(mpiProcNull)),
	mpiWtimeIsGlobal: new(int32(0)), mpiLastusedcode: &codes.last, mpiAppnum: nil, mpiUniverseSize: nil,
}

func commGetAttr(c *communicator, number int, out *address, flag *int32) error {
	value, predefined := environment[number]
	if !predefined {
		return getAttr(c, number, out, flag)
	}
	if *flag = truth(value != nil); value != nil {
		*out = addressOf(value)
	}
	return nil
}

// deleteAttributes takes the newest first.
func (o *object) deleteAttributes() error {
	for left := o.allAttributes(); len(left) > 0; left = o.allAttributes() {
		for _, a := range slices.Backward(left) {
			if err := o.replace(a.key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *object) copyAttributes(to *object) error {
	var l lent
	defer l.Unpin()
	for _, a := range o.allAttributes() {
		wanted := truth(a.key.copy == mpiCommDupFn)
		if !a.key.copy.null() {
			original := a.value
			if err := callback("copy", a.key.copy, uintptr(o.handle), uintptr(a.key.handle), uintptr(a.key.state), uintptr(original),
				lend(&l, &a.value), lend(&l, &wanted)); err != nil {
				return err
			}
		}
		if wanted != 0 {
			to.change(a.key, a)
		}
	}
	return nil
}
