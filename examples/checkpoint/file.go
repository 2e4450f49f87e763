package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomca/gomca/mpi"
)

// A checkpoint is big-endian words: a header, and then all the cells in order. It
// says nothing of ranks, which is why any number of them can read it.
const (
	formatWord = iota
	stepWord
	totalWord
	headerWords

	format = 0x72696e6776303031 // "ringv001"
)

var words = mpi.FileOf[uint64]().External32()

// save replaces the checkpoint. Whenever the job or the machine stops, the file is
// the whole of the old one or the whole of the new.
func (s *state) save(world *mpi.Comm, path string) error {
	unfinished := path + ".new"
	f, err := world.OpenFile(unfinished, mpi.ModeWriteOnly|mpi.ModeCreate|mpi.ModeTruncate)
	if err != nil {
		return err
	}
	// Close returns once every rank's part is on disk.
	err = cmp.Or(s.write(world, f), f.Close())
	if world.Rank() != 0 {
		return cmp.Or(err, world.Barrier())
	}
	if err == nil {
		err = rename(unfinished, path)
	}
	if err != nil {
		_ = os.Remove(unfinished) // the first error is the one to report
	}
	return cmp.Or(err, world.Barrier())
}

func (s *state) write(world *mpi.Comm, f *mpi.File) error {
	if err := f.SetView(0, words); err != nil {
		return err
	}
	var header []uint64
	if world.Rank() == 0 {
		header = []uint64{formatWord: format, stepWord: uint64(s.step), totalWord: uint64(s.total)}
	}
	if _, err := mpi.FileWriteAll(f, header, 0); err != nil {
		return err
	}
	_, err := mpi.FileWriteAll(f, s.cells, int64(headerWords+s.first))
	return err
}

// rename also puts the new name on disk.
func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}

func (s *state) load(world *mpi.Comm, path string) error {
	f, err := world.OpenFile(path, mpi.ModeReadOnly)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.read(f), f.Close()); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", path, err)
	}
	return nil
}

func (s *state) read(f *mpi.File) error {
	if err := f.SetView(0, words); err != nil {
		return err
	}
	header := make([]uint64, headerWords)
	if _, err := mpi.FileReadAll(f, header, 0); err != nil {
		return err
	}
	size, err := f.Size()
	switch {
	case err != nil:
		return err
	case header[formatWord] != format:
		return fmt.Errorf("it does not begin with %#x, so it is no checkpoint of this program", format)
	case header[totalWord] != uint64(s.total):
		return fmt.Errorf("it needs -cells %d", header[totalWord])
	case size != 8*int64(headerWords+s.total):
		return fmt.Errorf("it has %d bytes, and should have %d", size, 8*(headerWords+s.total))
	}
	s.step = int(header[stepWord])
	_, err = mpi.FileReadAll(f, s.cells, int64(headerWords+s.first))
	return err
}
