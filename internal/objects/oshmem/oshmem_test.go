package oshmem

import (
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

func TestHeapSize(t *testing.T) {
	read := func(name, text string) (int, error) {
		return heapSize(func(asked string) string { return map[string]string{name: text}[asked] })
	}
	for text, want := range map[string]int{
		"": defaultHeapSize, "0": 0, "4096": 4096, "20m": 20 << 20, "3.1M": 3250586, ".5g": 512 << 20, "20kk": 20 << 10,
		"1T": 1 << 40, "2 GiB": 2 << 30, "1e6": 1e6, "100B": 100, " \"64M\"\r": 64 << 20,
	} {
		for _, name := range sizeVariables {
			if got, err := read(name, text); got != want || err != nil {
				t.Errorf("%s=%q: got %d, %v, want %d", name, text, got, err, want)
			}
		}
	}
	for _, text := range []string{"-1", "M", "1x", "1,5G", "5T", "1e999", "NaN"} {
		if _, err := read(sizeVariables[0], text); err == nil || !strings.Contains(err.Error(), sizeVariables[0]) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Package shmem tests the rest. This is what only an interface by address uses.
func TestByAddress(t *testing.T) {
	for _, btls := range []string{"self,sm", "self,tcp"} {
		mpitest.Job{Ranks: 4, Params: map[string]string{"btl": btls}}.Run(t, func(t *testing.T, _ *mpi.Comm) {
			variables := must(unix.Mmap(-1, 0, pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS))
			variables[0] = 42
			w := must(Init(Options{Variables: variables, Remap: func(file *os.File, offset int) error {
				must(file.WriteAt(variables, int64(offset)))
				_, err := unix.MmapPtr(int(file.Fd()), int64(offset), unsafe.Pointer(&variables[0]), pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
				return err
			}}))
			checkVariables(t, w, variables)
			checkLocate(t, w)
			checkActiveSets(t, w)
			must(0, w.Finalize())
		})
	}
}

func checkVariables(t *testing.T, w *World, variables []byte) {
	c, next := w.Context(), (w.PE()+1)%w.NPEs()
	b, offset := w.Locate(elem.Address(variables[10:]))
	must(0, c.Put(next, b, offset, binary.LittleEndian.AppendUint16(nil, 0xfffe), Blocking))
	found := must(WaitWord(b, offset, Predicate{Width: 2, Signed: true, Cmp: LT}, 0))
	initial := must(c.Fetch(next, b, 0, spml.Atomic{Width: 4}))
	if found != 0xfffe || variables[10] != 0xfe || initial != 42 || &must(c.Pointer(w.PE(), b))[0] != &variables[0] {
		t.Errorf("the wait gave %#x, the variable holds %#x, and the peer's first is %d", found, variables[10], initial)
	}
	// Of the halves 0, 0xfffe and 0, a mask of C's ints leaves the last two.
	masked := Flags{Block: b, Index: 8, Count: 3, Predicate: Predicate{Width: 2, Cmp: EQ}, Skip: elem.Bytes([]int32{256, 0, 0}), SkipWidth: 4}
	if got := must(Look(&masked, Some, nil, NonBlocking)).Indices; len(got) != 1 || got[0] != 2 {
		t.Errorf("the flags %v are zero", got)
	}
	_, fetchErr := c.Fetch(next, b, 4, spml.Atomic{Op: spml.Swap, Width: 8})
	_, waitErr := WaitWord(b, 1, Predicate{Width: 2, Cmp: EQ}, 0)
	for _, err := range []error{
		fetchErr, waitErr, c.Apply(next, b, 2, spml.Atomic{Op: spml.Swap, Width: 4}), Lock{b, 4}.Set(),
		c.PutSignal(next, b, 0, []byte{0}, Signal{Block: b, Index: 12, Op: spml.Add}, Blocking),
	} {
		if !errors.Is(err, ErrAlign) {
			t.Errorf("a misaligned word gave %v", err)
		}
	}
	if err := b.Free(); !errors.Is(err, ErrFreed) || variables[0] != 42 {
		t.Errorf("freeing the variables gave %v, and the first holds %d", err, variables[0])
	}
}

func checkLocate(t *testing.T, w *World) {
	first, freed, last := must(w.Alloc(100, 1, 0, nil)), must(w.Alloc(64, 1, 0, nil)), must(w.Alloc(1, 1, 0, nil))
	base, inFreed := elem.Address(first.Local()), elem.Address(freed.Local())
	w.Locate(inFreed)
	must(0, freed.Free())
	for address, want := range map[uintptr]*Block{
		base: first, base + 99: first, base + 101: nil, base - 1: nil, inFreed: nil, elem.Address(last.Local()): last, 0: nil,
	} {
		if b, offset := w.Locate(address); b != want || b != nil && elem.Address(b.Local()[offset:]) != address {
			t.Errorf("byte %d of the heap is at offset %d of the wrong block", int(address-base), offset)
		}
	}
}

func checkActiveSets(t *testing.T, w *World) {
	for range 2 {
		for _, m := range []Members{{w.PE() % 2, 2, 2}, {1, 1, 3}, {0, 1, 4}, {w.PE(), 1, 1}} {
			team, err := w.ActiveSet(m)
			if w.PE() < m.Start {
				if !errors.Is(err, ErrPE) {
					t.Errorf("a PE outside the set got %v", err)
				}
				continue
			}
			sum := []int64{int64(w.PE())}
			must(0, must(team, err).Reduce(elem.Bytes(sum), elem.Bytes(sum), reduce.For(reduce.Sum, reduce.Int64), nil))
			if want := m.Size*m.Start + m.Stride*m.Size*(m.Size-1)/2; sum[0] != int64(want) {
				t.Errorf("the PEs of %+v add up to %d", m, sum[0])
			}
		}
	}
}
