package datatype

import (
	"bytes"
	"testing"
)

func TestExternal32IsBigEndianAndComesBack(t *testing.T) {
	long := Basic(5, 8, 8).WithFormat(Format{ExternalSize: 4, Signed: true})
	pair := Basic(6, 4, 2).WithFormat(Format{Complex: true})
	record := must(Struct([]int{1, 1}, []int{0, 8}, []*Type{long, pair}))
	packed := []byte{0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1, 2, 3, 4}

	external := make([]byte, record.ExternalSize())
	record.ToExternal(external, packed, 1)
	if want := []byte{0xff, 0xff, 0xff, 0xfe, 2, 1, 4, 3}; !bytes.Equal(external, want) {
		t.Errorf("got %x, want %x", external, want)
	}
	back := bytes.Repeat([]byte{9}, len(packed))
	record.FromExternal(back, external, 1)
	if !bytes.Equal(back, packed) {
		t.Errorf("got %x back, want %x", back, packed)
	}
}
