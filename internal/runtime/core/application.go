package core

// Application asks the launcher for MPI_APPNUM, which is -1 if it does not know,
// and MPI_UNIVERSE_SIZE.
func (p *Process) Application() (number, universe int, err error) { return p.launcher.Application() }
