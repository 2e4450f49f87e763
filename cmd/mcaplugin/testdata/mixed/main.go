// Mixed broadcasts 300 bytes from rank 0, to which rank 1 then sends a short and a long message.
package main

import "github.com/gomca/gomca/mpi"

func main() { mpi.Main(mixed) }

func mixed(world *mpi.Comm) error {
	if err := mpi.Bcast(world, make([]byte, 300), 0); err != nil {
		return err
	}
	if world.Rank() == 1 {
		return mpi.WaitAll(mpi.Isend(world, make([]byte, 7), 0, 0), mpi.Isend(world, make([]byte, 100_000), 0, 0))
	}
	first, second := make([]byte, 200_000), make([]byte, 200_000)
	return mpi.WaitAll(mpi.Irecv(world, first, mpi.AnySource, 0), mpi.Irecv(world, second, mpi.AnySource, 0))
}
