package core

// starters are the functions given to OnStart.
var starters []func(*Process) error

// OnStart has start run on every rank at the end of Init, with the engine unlocked.
// It is for the init function of a package that has work for the whole job.
func OnStart(start func(*Process) error) { starters = append(starters, start) }

func (p *Process) runStarters() error {
	for _, start := range starters {
		if err := start(p); err != nil {
			return err
		}
	}
	return nil
}

// Allgather gives every rank's bytes to every rank through the launcher, and so
// needs no link. It is for the functions given to OnStart and AtFinalize.
func (p *Process) Allgather(mine []byte) ([][]byte, error) { return p.launcher.Allgather(mine) }
