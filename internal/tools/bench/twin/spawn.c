/* kernel/spawn.go says what this does. */
#include <unistd.h>

#include "twin.h"

enum { SPAWNS = 5, EXIT_MICROS = 50000 };

double time_spawn(char *self)
{
	double times[SPAWNS];
	for (int i = 0; i < SPAWNS; i++) {
		MPI_Comm children;
		MPI_Barrier(WORLD);
		double start = now();
		MPI_Comm_spawn(self, MPI_ARGV_NULL, size, MPI_INFO_NULL, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
		MPI_Barrier(children);
		times[i] = now() - start;
		MPI_Comm_disconnect(&children);
		usleep(budget / 1e3 < EXIT_MICROS ? budget / 1e3 : EXIT_MICROS);
	}
	return median(times, SPAWNS);
}

int be_spawned(MPI_Comm parent)
{
	MPI_Barrier(parent);
	MPI_Comm_disconnect(&parent);
	return MPI_Finalize();
}
