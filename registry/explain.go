package registry

import (
	"errors"
	"os"

	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// Explain selects as rank 0 of two alike on this host would. It opens components,
// and closes them unstarted. With an error, the verdicts are those reached so far.
func (cat *Catalog) Explain() ([]Verdict, error) {
	engine, err := progress.New(progress.Options{})
	if err != nil {
		return nil, err
	}
	s := newSelection(Config{
		Settings: cat.settings, Size: 2, Engine: engine, Arena: cat.host.arena,
		Allgather: func(mine []byte) ([][]byte, error) { return [][]byte{mine, mine}, nil },
	})
	s.catalog = cat
	if err = s.choose(); err == nil {
		err = s.trySPML()
	}
	return s.outcome(), errors.Join(err, s.close(), engine.Close())
}

// trySPML selects the spml for a segment of one page, and closes it.
func (s *selection) trySPML() error {
	file, err := shm.Create("gomca-explain", int64(os.Getpagesize()))
	if err != nil {
		return err
	}
	defer file.Close()
	page, err := shm.Map(file, 0, os.Getpagesize())
	if err != nil {
		return err
	}
	if _, err = s.chooseSPML(spml.Segment{File: file, Bytes: page}); err == nil {
		err = s.closeSPML()
	}
	return errors.Join(err, shm.Unmap(page))
}
