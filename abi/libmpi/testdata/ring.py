"""Passes objects and buffers between the ranks, with mpi4py."""

from array import array

from mpi4py import MPI

world: MPI.Intracomm = MPI.COMM_WORLD.Dup()
request: MPI.Request = world.isend(world.rank, (world.rank + 1) % world.size)
senders: list[int] | None = world.gather(world.recv())
request.wait()
total: array = array("d", [world.rank + 1])
world.Allreduce(MPI.IN_PLACE, total)
if world.rank == 0:
    print(MPI.Get_library_version().split()[0], senders, total[0])
