/* Kernels on a window. kernel/window.go says how they work. */
#include <stdlib.h>
#include <string.h>

#include "twin.h"

static MPI_Win win;
static int count, locked, integers;
static int64_t calls, per_call, at_first; /* the first element comes to at_first + per_call * calls */
static union element {
	int64_t integer;
	double real;
} *memory, *own;

static void put(long n)
{
	for (long i = 1; i <= n && rank == 0; i++) {
		own->integer = calls + i;
		MPI_Put(own, count, MPI_INT64_T, 1, 0, count, MPI_INT64_T, win);
		MPI_Win_flush(1, win);
	}
	calls += n;
}

static void get(long n)
{
	for (long i = 0; i < n && rank == 0; i++) {
		own[count - 1].real = 0;
		MPI_Get(own, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, win);
		MPI_Win_flush(1, win);
	}
}

static void accumulate(long n)
{
	for (long i = 0; i < n && rank == 0; i++) {
		MPI_Accumulate(own, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, MPI_SUM, win);
		MPI_Win_flush(1, win);
	}
	calls += n;
}

static void fetch_add(long n)
{
	static const int64_t one = 1;
	for (long i = 0; i < n && rank == 0; i++) {
		MPI_Fetch_and_op(&one, own, MPI_INT64_T, 1, 0, MPI_SUM, win);
		MPI_Win_flush(1, win);
	}
	calls += n;
}

static void fence(long n)
{
	while (n--) {
		own->integer = ++calls;
		MPI_Put(own, count, MPI_INT64_T, 1 - rank, 0, count, MPI_INT64_T, win);
		MPI_Win_fence(0, win);
	}
}

static void verify_and_free(void)
{
	if (locked)
		MPI_Win_unlock_all(win);
	MPI_Barrier(WORLD);
	int64_t first = integers ? memory->integer : memory->real;
	if (rank == 1 ? first != at_first + per_call * calls : !own[count - 1].integer)
		fail("wrong result");
	MPI_Win_free(&win);
}

struct loop window_loop(const char *kernel)
{
	static const struct {
		const char *name;
		void (*run)(long n);
		int integers, at_first, per_call;
	} kernels[] = {
		{"put", put, 1, 0, 1}, {"get", get, 0, 1, 0}, {"accumulate", accumulate, 0, 1, 1}, {"fetchadd", fetch_add, 1, 1, 1}, {"fence", fence, 1, 0, 1},
	};
	size_t k = 0;
	while (strcmp(kernel, kernels[k].name))
		if (++k == COUNT(kernels))
			return (struct loop){0};
	integers = kernels[k].integers;
	at_first = kernels[k].at_first;
	per_call = kernels[k].per_call;
	calls = 0;
	count = bytes < sizeof *own ? 1 : bytes / sizeof *own;
	own = buffer(count, sizeof *own);
	if (mpi_allocates_window()) {
		MPI_Win_allocate(count * sizeof *own, sizeof *own, MPI_INFO_NULL, WORLD, &memory, &win);
	} else {
		memory = buffer(count, sizeof *own);
		MPI_Win_create(memory, count * sizeof *own, sizeof *own, MPI_INFO_NULL, WORLD, &win);
	}
	for (int i = 0; i < count; i++)
		memory[i] = own[i] = integers ? (union element){.integer = 1} : (union element){.real = 1};
	MPI_Barrier(WORLD);
	locked = kernels[k].run != fence;
	if (locked)
		MPI_Win_lock_all(0, win);
	else
		MPI_Win_fence(0, win);
	return (struct loop){kernels[k].run, verify_and_free, 1};
}
