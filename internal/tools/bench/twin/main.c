/* Usage: twin MILLISECONDS [KERNEL:BYTES[:BUFFERS]]...
 * kernel/kernel.go says how a job goes. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "twin.h"

enum { BATCHES = 8, MIN_BATCHES = 3, MAX_GROWTH = 20, MAX_OVERRUN = 10, SETTLE_MICROS = 100000, NAPS = 6, PAGE = 4096 };

int rank, size;
MPI_Comm living;
size_t bytes;

double budget;

static int gate = -1;
static char *self;

static char buffer_kind[16];
static struct {
	void *base;
	int from_mpi;
} buffers[32];
static size_t buffer_count;

void fail(const char *why)
{
	fprintf(stderr, "rank %d: %s\n", rank, why);
	MPI_Abort(MPI_COMM_WORLD, 1);
	exit(1);
}

void *buffer(size_t count, size_t unit)
{
	size_t length = (count + 1) * unit;
	int from_mpi = !strcmp(buffer_kind, "alloc");
	void *p;
	if (buffer_count == COUNT(buffers) || (from_mpi ? MPI_Alloc_mem(length, MPI_INFO_NULL, &p) : posix_memalign(&p, PAGE, length)))
		fail("out of memory");
	buffers[buffer_count].base = memset(p, 0, length);
	buffers[buffer_count++].from_mpi = from_mpi;
	return strcmp(buffer_kind, "unaligned") ? p : (char *)p + unit;
}

int mpi_allocates_window(void) { return !strcmp(buffer_kind, "win"); }

static void free_buffers(void)
{
	while (buffer_count > 0) {
		if (buffers[--buffer_count].from_mpi)
			MPI_Free_mem(buffers[buffer_count].base);
		else
			free(buffers[buffer_count].base);
	}
}

double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

static double batch(struct loop loop, long n)
{
	double start = now();
	loop.run(n);
	double took = now() - start;
	MPI_Allreduce(MPI_IN_PLACE, &took, 1, MPI_DOUBLE, MPI_MAX, WORLD);
	return took;
}

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;
	return (x > y) - (x < y);
}

double median(double *values, int count)
{
	qsort(values, count, sizeof *values, ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double measure(struct loop loop)
{
	batch(loop, 1);
	if (loop.ops == ONCE)
		return 0;
	double times[2 * BATCHES + 1], slice = budget / BATCHES, total = 0;
	int count = 0;
	for (long n = 1; total < budget || (count < MIN_BATCHES && total < MAX_OVERRUN * budget);) {
		double took = batch(loop, n);
		if (took < slice / 2) {
			n = n * (took * MAX_GROWTH < slice ? MAX_GROWTH : slice / took);
			total = count = 0;
			continue;
		}
		times[count++] = took / (n * loop.ops);
		total += took;
	}
	if (loop.verify)
		loop.verify();
	return median(times, count);
}

static void announce(const char *word, double value)
{
	MPI_Barrier(living);
	if (rank == 0) {
		printf("%s %g\n", word, value);
		fflush(stdout);
	}
	if (gate >= 0 && read(gate, &(char){0}, 1) != 1)
		fail("mcabench has gone");
}

static void idle(long n)
{
	if (rank == 0)
		usleep(SETTLE_MICROS + NAPS * budget / 1e3);
	MPI_Barrier(WORLD);
}

static void memory(long n)
{
	char *out = buffer(bytes, 1), *in = buffer(bytes, 1);
	for (int step = 1; step < size && bytes > 0; step++)
		MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + step) % size, 0, in, bytes, MPI_BYTE, (rank + size - step) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static struct loop prepare(const char *kernel)
{
	static struct loop (*const families[])(const char *) = {
		file_loop, window_loop, pair_loop, collective_loop, program_loop, partitioned_loop,
#ifdef WITH_SHMEM
		shmem_loop,
#endif
	};
	if (!strcmp(kernel, "idle"))
		return (struct loop){idle, NULL, ONCE};
	if (!strcmp(kernel, "memory"))
		return (struct loop){memory, NULL, ONCE};
	for (size_t i = 0; i < COUNT(families); i++) {
		struct loop loop = families[i](kernel);
		if (loop.run)
			return loop;
	}
	fail("no such kernel");
}

static void run_task(const char *operand)
{
	char kernel[64];
	buffer_kind[0] = 0;
	if (sscanf(operand, "%63[^:]:%zu:%15s", kernel, &bytes, buffer_kind) < 2)
		fail("want KERNEL:BYTES[:BUFFERS]");
	double nanos;
	if (!strcmp(kernel, "wait"))
		nanos = time_after_wait();
	else if (!strcmp(kernel, "lost"))
		nanos = time_lost();
	else if (!strcmp(kernel, "shrink"))
		nanos = time_to_shrink();
	else if (!strcmp(kernel, "spawn"))
		nanos = time_spawn(self);
	else
		nanos = measure(prepare(kernel));
	free_buffers();
	announce("result", nanos);
}

int main(int argc, char **argv)
{
	/* A library that is spared thread safety is faster, so ask only at need. */
	int level = MPI_THREAD_SINGLE, provided;
	for (int i = 2; i < argc; i++)
		if (strstr(argv[i], "threads:") == argv[i])
			level = MPI_THREAD_MULTIPLE;
	MPI_Init_thread(&argc, &argv, level, &provided);
	MPI_Comm parent;
	MPI_Comm_get_parent(&parent);
	if (parent != MPI_COMM_NULL)
		return be_spawned(parent);
	self = argv[0];
#ifdef WITH_SHMEM
	shmem_init();
#endif
	living = WORLD;
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	if (provided < level)
		fail("no MPI_THREAD_MULTIPLE");
	if (argc < 2 || (budget = atof(argv[1]) * 1e6) <= 0)
		fail("want MILLISECONDS [KERNEL:BYTES[:BUFFERS]]");
	const char *path = getenv("MCABENCH_GATE");
	if (path && (gate = open(path, O_RDONLY)) < 0)
		fail("cannot open the gate");
	announce("ready", size);
	for (int i = 2; i < argc; i++)
		run_task(argv[i]);
#ifdef WITH_SHMEM
	shmem_finalize();
#endif
	int finalized; /* Open MPI's shmem_finalize ends MPI too */
	MPI_Finalized(&finalized);
	if (!finalized)
		MPI_Finalize();
	return 0;
}
