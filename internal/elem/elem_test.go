package elem

import (
	"bytes"
	"slices"
	"testing"
	"time"
	"unsafe"
)

func TestPlain(t *testing.T) {
	type point struct {
		X, Y float64
		ID   [3]int16
	}
	type late struct {
		N [1000]int
		P *int
	}
	for name, plain := range map[string]bool{
		"byte": Plain[byte](), "complex": Plain[complex128](), "uintptr": Plain[uintptr](),
		"struct": Plain[point](), "array": Plain[[7]point](), "empty": Plain[struct{}](),
	} {
		if !plain {
			t.Errorf("%s is taken to hold a pointer", name)
		}
	}
	for name, plain := range map[string]bool{
		"string": Plain[string](), "slice": Plain[[]int](), "map": Plain[map[int]int](), "func": Plain[func()](),
		"chan": Plain[chan int](), "interface": Plain[error](), "pointer": Plain[*int](), "time": Plain[time.Time](),
		"unsafe": Plain[unsafe.Pointer](), "last field": Plain[late](), "array": Plain[[2]late](),
	} {
		if plain {
			t.Errorf("%s is taken to hold no pointer", name)
		}
	}
}

func TestViewsShareMemory(t *testing.T) {
	s := []uint16{0x0101, 0x0202, 0x0303}
	b := Bytes(s[:2])
	if !bytes.Equal(b, []byte{1, 1, 2, 2}) || cap(b) != 4 {
		t.Fatalf("got %v with capacity %d", b, cap(b))
	}
	Slice[uint16](b)[1] = 7
	if !slices.Equal(s, []uint16{0x0101, 7, 0x0303}) {
		t.Errorf("got %v", s)
	}
	if len(Bytes[int](nil)) != 0 {
		t.Error("a nil slice has bytes")
	}
}

func TestThePointerIsNamed(t *testing.T) {
	type cell struct {
		Mass float64
		None [0]*int
		Name string
	}
	type grid struct {
		Size  int
		Cells [4]cell
	}
	if got := DescribePointer[grid](); got != "it holds a pointer, in the field Cells[0].Name (string)" {
		t.Error(got)
	}
	if got := DescribePointer[[2]string](); got != "it holds a pointer" {
		t.Error(got)
	}
}
