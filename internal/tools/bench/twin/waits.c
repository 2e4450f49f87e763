/* Kernels that take a time in place of a size. kernel/waits.go says what each does. */
#include "twin.h"

enum { MIN_PERIODS = 11, INTERRUPTION = 500 };

static double period(void) { return 1e3 * (bytes ? bytes : 1); }

static int periods(int budgets)
{
	int n = budgets * budget / period();
	return n > MIN_PERIODS ? n : MIN_PERIODS;
}

static void compute(double work)
{
	for (double last = now(); work > 0;) {
		double time = now();
		if (time - last < INTERRUPTION)
			work -= time - last;
		last = time;
	}
}

double time_after_wait(void)
{
	int n = periods(1);
	double *times = buffer(n, sizeof *times);
	for (int i = 0; i < n; i++) {
		int64_t out = i, in = -1;
		if (rank == 0)
			compute(period());
		double start = now();
		if (rank == 0)
			MPI_Send(&out, sizeof out, MPI_BYTE, 1, 0, WORLD);
		MPI_Recv(&in, sizeof in, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
		if (rank == 1)
			MPI_Send(&out, sizeof out, MPI_BYTE, 0, 0, WORLD);
		times[i] = now() - start;
		if (in != out)
			fail("wrong payload");
	}
	return median(times, n);
}

double time_lost(void)
{
	int n = periods(3);
	MPI_Barrier(WORLD);
	double start = now();
	for (int i = 0; i < n; i++) {
		compute(period());
		MPI_Barrier(WORLD);
	}
	return (now() - start) / n - period();
}
