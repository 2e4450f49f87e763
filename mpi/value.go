package mpi

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/runtime/observe"
)

// SendValue sends any value that [encoding/gob] can encode, such as a string, a
// map, or a struct that holds them. That costs microseconds, and only exported
// fields travel, so send numbers with [Send].
func SendValue[T any](c *Comm, value T, dest, tag int) error {
	defer observe.Begin().End()
	_, err := IsendValue(c, value, dest, tag).Wait()
	return err
}

// IsendValue begins a [SendValue]. The value may be changed at once.
func IsendValue[T any](c *Comm, value T, dest, tag int) Request {
	return encode(value).Isend(c, dest, tag)
}

// RecvValue receives what [SendValue] sent. The status counts the encoded bytes.
// From [ProcNull] it gives the zero value.
func RecvValue[T any](c *Comm, source, tag int) (value T, status Status, err error) {
	data, status, err := RecvSlice[byte](c, source, tag)
	if err == nil && source != ProcNull {
		err = decode(data, &value)
	}
	return value, status, err
}

// BcastValue returns, on every rank, the value that root gives. It encodes as
// [SendValue] does, and root gets its own value back.
func BcastValue[T any](c *Comm, value T, root int) (T, error) {
	defer observe.Begin().End()
	var data View
	length := []int{0}
	sends := c.IsInter() && root == Root || !c.IsInter() && root == c.Rank()
	if sends {
		data = encode(value)
		if data.err != nil {
			length[0] = -1
		} else {
			length[0] = data.Len()
		}
	}
	if err := Bcast(c, length, root); err != nil {
		return value, err
	}
	// The second broadcast follows even a failure, of which ProcNull's ranks never hear.
	if sends || root == ProcNull {
		return value, cmp.Or(data.err, Bcast(c, data.buffer.Bytes, root))
	}
	var got T
	encoded := make([]byte, max(length[0], 0))
	if err := Bcast(c, encoded, root); err != nil {
		return got, err
	}
	if length[0] < 0 {
		return got, fmt.Errorf("%w: the root could not encode its value", ErrType)
	}
	err := decode(encoded, &got)
	return got, err
}

func encode[T any](value T) View {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() { // it would arrive as a zero value
		return View{err: fmt.Errorf("%w %v: a nil pointer cannot be sent", ErrType, v.Type())}
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(&value); err != nil {
		return View{err: fmt.Errorf("%w %v: %w", ErrType, reflect.TypeFor[T](), err)}
	}
	return ViewOf(data.Bytes())
}

func decode[T any](data []byte, value *T) error {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(value); err != nil {
		return fmt.Errorf("%w: the message is not a value of type %v: %w", ErrType, reflect.TypeFor[T](), err)
	}
	return nil
}
