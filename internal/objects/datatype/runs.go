package datatype

// Contiguous reports that the array's data is one run.
func (a Array) Contiguous() bool { return a.scatter == nil }

// Bytes returns the array that is n contiguous bytes.
func Bytes(n int) Array { return Array{High: n, Size: n} }

// EachRun yields the contiguous parts of the array's data, in the order of their packing:
// the offset of each from the array's address, and its length.
func (a Array) EachRun(yield func(offset, length int) bool) {
	if a.Size > 0 {
		body{a.Size, a.scatter}.runs(a.Low, yield)
	}
}

// Runs is EachRun for a buffer's layout, with offsets from the start of the buffer's bytes.
func (s *scatter) Runs(yield func(offset, length int) bool) { body{s.size, s}.runs(0, yield) }

func (b body) runs(at int, yield func(offset, length int) bool) bool {
	s := b.scatter
	if s == nil {
		return yield(at, b.size)
	}
	for _, p := range s.parts {
		if !p.runs(at+p.at, yield) {
			return false
		}
	}
	if s.parts != nil {
		return true
	}
	for i := range s.size / s.item.size {
		if !s.item.runs(at+s.place(i), yield) {
			return false
		}
	}
	return true
}
