package kernel

import "github.com/gomca/gomca/mpi"

// countHosts has the first rank of each host count itself.
func (t *task) countHosts() (float64, error) {
	host, err := t.world.SplitType(mpi.TypeShared, 0)
	if err != nil {
		return 0, err
	}
	t.cleanup = append(t.cleanup, host.Free)
	count := []float64{float64(max(1-host.Rank(), 0))}
	err = mpi.Allreduce(t.world, count, count, mpi.Sum)
	return count[0], err
}
