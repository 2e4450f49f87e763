package shm

import (
	"errors"
	"fmt"
	"math"
	"os"
)

// Remote is another process's [Arena], mapped piece by piece as it is used.
type Remote struct {
	file    *os.File
	windows []mapping
}

type mapping struct {
	offset uint64
	mem    []byte
}

// NewRemote takes ownership of an arena's file.
func NewRemote(file *os.File) *Remote { return &Remote{file: file} }

// Bytes returns n bytes at an offset that [Arena.Locate] gave the other side.
// They stay mapped until Close.
func (r *Remote) Bytes(offset uint64, n int) ([]byte, error) {
	if n < 0 || offset > math.MaxInt64/4 || n > math.MaxInt64/4 {
		return nil, fmt.Errorf("%d bytes at offset %d are outside the arena", n, offset)
	}
	for _, w := range r.windows {
		if start := offset - w.offset; offset >= w.offset && start+uint64(n) <= uint64(len(w.mem)) {
			return w.mem[start:][:n:n], nil
		}
	}
	first := offset &^ (window - 1)
	mem, err := Map(r.file, int64(first), AlignUp(int(offset-first)+max(n, 1), window))
	if err != nil {
		return nil, err
	}
	r.windows = append(r.windows, mapping{first, mem})
	return mem[offset-first:][:n:n], nil
}

// Close unmaps everything.
func (r *Remote) Close() error {
	err := r.file.Close()
	for _, w := range r.windows {
		err = errors.Join(err, Unmap(w.mem))
	}
	r.windows = nil
	return err
}
