/* kernel/shrink.go says what this times. */
#include <signal.h>

#include "twin.h"

#ifdef MPICH
double time_to_shrink(void) { fail("MPICH and Intel MPI cannot outlive a rank"); }
#else
#include <mpi-ext.h>

enum { NOTICE_NANOS = 20000000 };

double time_to_shrink(void)
{
	MPI_Comm doomed;
	MPI_Comm_dup(WORLD, &doomed);
	MPI_Comm_set_errhandler(doomed, MPI_ERRORS_RETURN);
	double kill_at = now() + NOTICE_NANOS;
	MPI_Bcast(&kill_at, 1, MPI_DOUBLE, size - 1, doomed);
	if (rank == size - 1) {
		while (now() < kill_at)
			;
		raise(SIGKILL);
	}
	if (MPI_Barrier(doomed) == MPI_SUCCESS)
		fail("a barrier has passed without the dead rank");
	MPIX_Comm_revoke(doomed);
	if (MPIX_Comm_shrink(doomed, &living) != MPI_SUCCESS)
		fail("cannot shrink");
	double took = now() - kill_at;
	int survivors;
	MPI_Comm_size(living, &survivors);
	if (survivors != size - 1 || MPI_Allreduce(MPI_IN_PLACE, &took, 1, MPI_DOUBLE, MPI_MAX, living) != MPI_SUCCESS)
		fail("the shrunk communicator is wrong");
	return took;
}
#endif
