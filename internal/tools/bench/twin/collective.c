/* Kernels for any number of ranks. kernel/collective.go says how they work. */
#include <string.h>

#include "twin.h"

#define F64 MPI_DOUBLE

static double *out, *in, seq;
static int count, root, out_blocks, in_blocks;
static int *counts, *offsets, *byte_offsets;
static MPI_Datatype *types;
static MPI_Comm line = MPI_COMM_NULL;

static void barrier(void) { MPI_Barrier(WORLD); }
static void bcast(void) { MPI_Bcast(rank == root ? out : in, count, F64, root, WORLD); }
static void reduce(void) { MPI_Reduce(out, in, count, F64, MPI_SUM, root, WORLD); }
static void allreduce(void) { MPI_Allreduce(out, in, count, F64, MPI_SUM, WORLD); }
static void scan(void) { MPI_Scan(out, in, count, F64, MPI_SUM, WORLD); }
static void exscan(void) { MPI_Exscan(out, in, count, F64, MPI_SUM, WORLD); }
static void gather(void) { MPI_Gather(out, count, F64, in, count, F64, root, WORLD); }
static void gatherv(void) { MPI_Gatherv(out, count, F64, in, counts, offsets, F64, root, WORLD); }
static void scatter(void) { MPI_Scatter(out, count, F64, in, count, F64, root, WORLD); }
static void scatterv(void) { MPI_Scatterv(out, counts, offsets, F64, in, count, F64, root, WORLD); }
static void allgather(void) { MPI_Allgather(out, count, F64, in, count, F64, WORLD); }
static void allgatherv(void) { MPI_Allgatherv(out, count, F64, in, counts, offsets, F64, WORLD); }
static void alltoall(void) { MPI_Alltoall(out, count, F64, in, count, F64, WORLD); }
static void alltoallv(void) { MPI_Alltoallv(out, counts, offsets, F64, in, counts, offsets, F64, WORLD); }
static void alltoallw(void) { MPI_Alltoallw(out, counts, byte_offsets, types, in, counts, byte_offsets, types, WORLD); }
static void reducescatter(void) { MPI_Reduce_scatter(out, in, counts, F64, MPI_SUM, WORLD); }
static void reducescatterblock(void) { MPI_Reduce_scatter_block(out, in, count, F64, MPI_SUM, WORLD); }
static void neighborallgather(void) { MPI_Neighbor_allgather(out, count, F64, in, count, F64, line); }
static void neighboralltoall(void) { MPI_Neighbor_alltoall(out, count, F64, in, count, F64, line); }

/* A received block is the sum of one block of ranks first to first+ranks-1. */
struct origin {
	int first, ranks, block;
};

static struct origin from_nobody(int b) { return (struct origin){0, 0, 0}; }
static struct origin from_root(int b) { return (struct origin){root, rank != root, 0}; }
static struct origin sum_at_root(int b) { return (struct origin){0, rank == root ? size : 0, 0}; }
static struct origin sum(int b) { return (struct origin){0, size, 0}; }
static struct origin sum_to_here(int b) { return (struct origin){0, rank + 1, 0}; }
static struct origin sum_before(int b) { return (struct origin){0, rank, 0}; }
static struct origin each_at_root(int b) { return (struct origin){b, rank == root, 0}; }
static struct origin root_part(int b) { return (struct origin){root, 1, rank}; }
static struct origin each(int b) { return (struct origin){b, 1, 0}; }
static struct origin each_part(int b) { return (struct origin){b, 1, rank}; }
static struct origin sum_part(int b) { return (struct origin){0, size, rank}; }

static struct origin side(int b)
{
	int r = rank - 1 + 2 * b;
	return (struct origin){r, r >= 0 && r < size, 0};
}

static struct origin side_part(int b)
{
	struct origin o = side(b);
	o.block = 1 - b;
	return o;
}

enum { PER_RANK = 0, ONE = 1, PER_SIDE = 2 };

static const struct collective {
	const char *name;
	void (*call)(void);
	int out_blocks, in_blocks;
	struct origin (*origin)(int block);
} collectives[] = {
	{"barrier", barrier, ONE, ONE, from_nobody},
	{"bcast", bcast, ONE, ONE, from_root},
	{"reduce", reduce, ONE, ONE, sum_at_root},
	{"allreduce", allreduce, ONE, ONE, sum},
	{"scan", scan, ONE, ONE, sum_to_here},
	{"exscan", exscan, ONE, ONE, sum_before},
	{"gather", gather, ONE, PER_RANK, each_at_root},
	{"gatherv", gatherv, ONE, PER_RANK, each_at_root},
	{"scatter", scatter, PER_RANK, ONE, root_part},
	{"scatterv", scatterv, PER_RANK, ONE, root_part},
	{"allgather", allgather, ONE, PER_RANK, each},
	{"allgatherv", allgatherv, ONE, PER_RANK, each},
	{"alltoall", alltoall, PER_RANK, PER_RANK, each_part},
	{"alltoallv", alltoallv, PER_RANK, PER_RANK, each_part},
	{"alltoallw", alltoallw, PER_RANK, PER_RANK, each_part},
	{"reducescatter", reducescatter, PER_RANK, ONE, sum_part},
	{"reducescatterblock", reducescatterblock, PER_RANK, ONE, sum_part},
	{"neighborallgather", neighborallgather, ONE, PER_SIDE, side},
	{"neighboralltoall", neighboralltoall, PER_SIDE, PER_SIDE, side_part},
}, *chosen;

static inline void check(int elements)
{
	for (int b = 0; b < in_blocks; b++) {
		struct origin o = chosen->origin(b);
		for (int i = 0; i < elements && o.ranks > 0; i++) {
			double mean = o.first + (o.ranks - 1) * 0.5 + (double)size * (o.block * count + i) + (i == 0 ? seq : 0);
			if (in[b * count + i] != mean * o.ranks)
				fail("wrong result");
		}
	}
}

static void run(long n)
{
	while (n-- > 0) {
		seq++;
		if (++root == size)
			root = 0;
		for (int b = 0; b < out_blocks; b++)
			out[b * count]++;
		chosen->call();
		check(1);
	}
}

static void verify(void) { check(count); }

struct loop collective_loop(const char *kernel)
{
	for (chosen = collectives; strcmp(kernel, chosen->name);)
		if (++chosen == collectives + COUNT(collectives))
			return (struct loop){0};
	out_blocks = chosen->out_blocks == PER_RANK ? size : chosen->out_blocks;
	in_blocks = chosen->in_blocks == PER_RANK ? size : chosen->in_blocks;
	count = bytes / sizeof *out / (out_blocks > in_blocks ? out_blocks : in_blocks);
	if (count == 0)
		count = 1;
	seq = root = 0;
	out = buffer(out_blocks * count, sizeof *out);
	in = buffer(in_blocks * count, sizeof *in);
	for (int i = 0; i < out_blocks * count; i++)
		out[i] = rank + (double)size * i;
	counts = buffer(size, sizeof(int));
	offsets = buffer(size, sizeof(int));
	byte_offsets = buffer(size, sizeof(int));
	types = buffer(size, sizeof *types);
	for (int r = 0; r < size; r++) {
		counts[r] = count;
		offsets[r] = r * count;
		byte_offsets[r] = offsets[r] * sizeof *out;
		types[r] = F64;
	}
	if (chosen->in_blocks == PER_SIDE && line == MPI_COMM_NULL)
		MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
	return (struct loop){run, verify, 1};
}
