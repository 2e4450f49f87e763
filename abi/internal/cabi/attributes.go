package cabi

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/mca/pml"
)

// keyval has a handle until it has been freed and no attribute uses it.
type keyval struct {
	base.Key
	kind   base.Kind
	handle handle
}

var keyvals = table[keyval]{kind: keyvalKind}

func createKeyval(k base.Kind, copyFunction, deleteFunction address, out *int32, state address) error {
	key := &keyval{kind: k}
	key.Released = func() { keyvals.remove(key.handle) }
	switch {
	case copyFunction == mpiCommDupFn:
		key.Copy = func(_ *object, value uintptr) (uintptr, bool, error) { return value, true, nil }
	case !copyFunction.null():
		key.Copy = func(o *object, value uintptr) (uintptr, bool, error) {
			var l lent
			defer l.Unpin()
			copied, keep := value, int32(0)
			err := callback("copy", copyFunction, o.Handle, uintptr(key.handle), uintptr(state), value, lend(&l, &copied), lend(&l, &keep))
			return copied, keep != 0, err
		}
	}
	if !deleteFunction.null() {
		key.Delete = func(o *object, value uintptr) error {
			return callback("delete", deleteFunction, o.Handle, uintptr(key.handle), value, uintptr(state))
		}
	}
	key.handle = keyvals.add(key)
	*out = int32(key.handle)
	return nil
}

func keyOf(k base.Kind, number int) (*keyval, error) {
	if mpiTagUb <= number && number <= mpiFt {
		return nil, errclass.Keyval.Errorf("invalid key: %d is a predefined one, which cannot change, and which this kind of object may lack", number)
	}
	key, err := keyvals.get(handle(number))
	if err == nil && key.kind != k {
		return nil, errclass.Keyval.Errorf("invalid key: it was made for a %s", key.kind)
	}
	return key, err
}

func freeKeyval(k base.Kind, ref *int32) error {
	key, err := keyOf(k, int(*ref))
	if err != nil {
		return err
	}
	key.Free()
	*ref = mpiKeyvalInvalid
	return nil
}

func setAttr(of base.Owner, number int, value address) error {
	o := of.Base()
	key, err := keyOf(o.ObjectKind(), number)
	if err != nil {
		return err
	}
	return o.Attributes.Put(o, &key.Key, uintptr(value))
}

func deleteAttr(of base.Owner, number int) error {
	o := of.Base()
	key, err := keyOf(o.ObjectKind(), number)
	if err != nil {
		return err
	}
	return o.Attributes.Delete(o, &key.Key)
}

func getAttr(of base.Owner, number int, out *address, flag *int32) error {
	o := of.Base()
	key, err := keyOf(o.ObjectKind(), number)
	if err != nil {
		return err
	}
	value, found := o.Attributes.Get(&key.Key)
	*flag = truth(found)
	if found {
		*out = address(value)
	}
	return nil
}

// environment has the values of the predefined attributes that need no launcher.
var environment = map[int]*int32{
	mpiTagUb: new(int32(pml.MaxTag)), mpiIo: new(int32(mpiAnySource)), mpiHost: new(int32(mpiProcNull)),
	mpiWtimeIsGlobal: new(int32(0)), mpiLastusedcode: &errclass.LastUsed,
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
	case number == mpiFt:
		value = truths[truth(c.Process().Survives())]
	case value == nil:
		return getAttr(c, number, out, flag)
	}
	*flag = truth(value != nil)
	if value != nil {
		*out = addressOf(value)
	}
	return nil
}
