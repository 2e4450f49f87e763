package file

import (
	"bytes"
	"slices"

	"github.com/gomca/gomca/internal/objects/errclass"
)

// ReadShare returns this rank's share of a text file, whatever the view: the lines
// that begin in its equal part of the bytes. It is collective.
func (f *File) ReadShare() ([]byte, error) {
	if err := f.enterCollective(); err != nil {
		return nil, err
	}
	size := make([]int, 1)
	err := f.onRoot(f.mode.allows(Reading, f.path), "", 0, func() (err error) {
		size[0], err = f.storage.size()
		return err
	})
	if err == nil {
		err = bcast(f.team, size, 0)
	}
	if err != nil {
		return nil, err
	}
	each := (size[0] + f.ranks() - 1) / f.ranks()
	text, err := f.linesBeginningIn(min(f.rank()*each, size[0]), min((f.rank()+1)*each, size[0]), size[0])
	err = f.agree(err)
	if err != nil {
		return nil, err
	}
	return text, nil
}

// lineGuess is how far past its part a rank first looks for the end of its last line.
const lineGuess = 4 << 10

func (f *File) linesBeginningIn(from, to, size int) ([]byte, error) {
	if from == to {
		return nil, nil
	}
	// The byte before the part tells whether a line begins with it.
	offset := max(from-1, 0)
	text, err := f.appendFrom(make([]byte, 0, to-offset+lineGuess), offset, to)
	if err != nil {
		return nil, err
	}
	if from > 0 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	if len(text) == 0 || text[len(text)-1] == '\n' {
		return text, nil
	}
	for step := lineGuess; to < size; step *= 2 {
		known, end := len(text), min(to+step, size)
		text, err = f.appendFrom(text, to, end)
		if err != nil {
			return nil, err
		}
		if i := bytes.IndexByte(text[known:], '\n'); i >= 0 {
			return text[:known+i+1], nil
		}
		to = end
	}
	return text, nil
}

func (f *File) appendFrom(text []byte, from, to int) ([]byte, error) {
	known := len(text)
	text = slices.Grow(text, to-from)[:known+to-from]
	n, err := f.storage.read(text[known:], from)
	if err == nil && n < to-from {
		err = errclass.IO.Errorf("read %s: it became shorter while it was being read", f.path)
	}
	return text, err
}
