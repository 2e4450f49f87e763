package registry

import (
	"errors"

	"github.com/gomca/gomca/mca/progress"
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
	err = s.choose()
	return s.outcome(), errors.Join(err, s.close(), engine.Close())
}
