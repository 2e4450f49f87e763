package cabi

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/attr"
	"github.com/gomca/gomca/mca/pml"
)

// keyval has a handle until it has been freed and no attribute uses it.
type keyval struct {
	attr.Key[*object, address]
	kind   kind
	handle handle
}

var keyvals = table[keyval]{kind: keyvalKind}

func createKeyval(k kind, copyFunction, deleteFunction address, out *int32, state address) error {
	key := &keyval{kind: k}
	key.Released = func() { keyvals.remove(key.handle) }
	switch {
	case copyFunction == mpiCommDupFn:
		key.Copy = func(_ *object, value address) (address, bool, error) { return value, true, nil }
	case !copyFunction.null():
		key.Copy = func(o *object, value address) (address, bool, error) {
			var l lent
			defer l.Unpin()
			copied, keep := value, int32(0)
			err := callback("copy", copyFunction, uintptr(o.handle), uintptr(key.handle), uintptr(state), uintptr(value), lend(&l, &copied), lend(&l, &keep))
			return copied, keep != 0, err
		}
	}
	if !deleteFunction.null() {
		key.Delete = func(o *object, value address) error {
			return callback("delete", deleteFunction, uintptr(o.handle), uintptr(key.handle), uintptr(value), uintptr(state))
		}
	}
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

func freeKeyval(k kind, ref *int32) error {
	key, err := keyOf(k, int(*ref))
	if err != nil {
		return err
	}
	key.Free()
	*ref = mpiKeyvalInvalid
	return nil
}

func setAttr(of owner, number int, value address) error {
	o := of.common()
	key, err := keyOf(o.kind, number)
	if err != nil {
		return err
	}
	return o.attributes.Put(o, &key.Key, value)
}

func deleteAttr(of owner, number int) error {
	o := of.common()
	key, err := keyOf(o.kind, number)
	if err != nil {
		return err
	}
	return o.attributes.Delete(o, &key.Key)
}

func getAttr(of owner, number int, out *address, flag *int32) error {
	o := of.common()
	key, err := keyOf(o.kind, number)
	if err != nil {
		return err
	}
	value, found := o.attributes.Get(&key.Key)
	*flag = truth(found)
	if found {
		*out = value
	}
	return nil
}

func (o *object) deleteAttributes() error { return o.attributes.Clear(o) }

func (o *object) copyAttributes(to *object) error { return o.attributes.CopyTo(o, &to.attributes) }

// environment has the values of the predefined attributes that need no launcher.
var environment = map[int]*int32{
	mpiTagUb: new(int32(pml.MaxTag)), mpiIo: new(int32(mpiAnySource)), mpiHost: new(int32(mpiProcNull)),
	mpiWtimeIsGlobal: new(int32(0)), mpiLastusedcode: &codes.last,
}

// launched has the others. Few programs want them, so the launcher is asked at the first use.
var launched = sync.OnceValues(func() (map[int]*int32, error) {
	number, universe, err := running.Load().Application()
	values := map[int]*int32{mpiUniverseSize: new(int32(universe))}
	if number >= 0 {
		values[mpiAppnum] = new(int32(number))
	}
	return values, err
})

func commGetAttr(c *communicator, number int, out *address, flag *int32) error {
	value := environment[number]
	switch {
	case number == mpiAppnum || number == mpiUniverseSize:
		values, err := launched()
		if err != nil {
			return err
		}
		value = values[number]
	case value == nil:
		return getAttr(c, number, out, flag)
	}
	*flag = truth(value != nil)
	if value != nil {
		*out = addressOf(value)
	}
	return nil
}
