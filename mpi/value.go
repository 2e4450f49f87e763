package mpi

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
)

// SendValue sends any value that [encoding/gob] can encode, such as a string, a
// map, or a struct that holds them. That costs microseconds, and only exported
// fields travel, so send numbers with [Send].
func SendValue[T any](c *Comm, value T, dest, tag int) error {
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

func encode[T any](value T) View {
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
