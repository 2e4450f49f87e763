package stack

import (
	"errors"
	"os"

	"github.com/gomca/gomca/internal/runtime/secret"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/registry"
)

// Explain selects as rank 0 of two alike on this host would. It opens components,
// and closes them unstarted. With an error, the verdicts are those reached so far.
func Explain(catalog *registry.Catalog) ([]registry.Verdict, error) {
	engine, err := progress.New(progress.Options{})
	if err != nil {
		return nil, err
	}
	st := newStack(Config{
		Selector:  catalog.Selector(0, 2),
		Size:      2,
		Engine:    engine,
		Allgather: func(mine []byte) ([][]byte, error) { return [][]byte{mine, mine}, nil },
	})
	st.Secret = secret.New() // the other rank is made up, and has no key
	err = st.tryAll()
	verdicts := st.Selector.Verdicts()
	return verdicts, errors.Join(err, st.Close(), engine.Close())
}

func (st *Stack) tryAll() error {
	if err := st.choose(); err != nil {
		return err
	}
	if err := st.trySPML(); err != nil {
		return err
	}
	if _, err := st.OpenOSC(); err != nil {
		return err
	}
	for _, f := range registry.Frameworks() {
		if f.Open == nil {
			continue
		}
		if err := errors.Join(st.Selector.Select(f), st.Selector.Close(f)); err != nil {
			return err
		}
	}
	return nil
}

// trySPML selects the spml for a segment of one page, and closes it.
func (st *Stack) trySPML() error {
	file, err := shm.Create("gomca-explain", int64(os.Getpagesize()))
	if err != nil {
		return err
	}
	defer file.Close()
	page, err := shm.Map(file, 0, os.Getpagesize())
	if err != nil {
		return err
	}
	chosen, err := st.chooseSPML(spml.Segment{File: file, Bytes: page})
	if err == nil {
		err = chosen.Close()
	}
	return errors.Join(err, shm.Unmap(page))
}
