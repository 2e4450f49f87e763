/* OpenSHMEM kernels, in the 1.4 that Open MPI has. kernel/shmem.go says what each does. */
#include <string.h>

#include "twin.h"

enum { WINDOW = 64, TARGET = 1 };

static void *heap[4];
static size_t heap_count, words;
static long *remote, *local, seq, *sync_words;
static double *out, *in, *work;

static void *symmetric(size_t count)
{
	if (!(heap[heap_count] = shmem_calloc(count, sizeof(long))))
		fail("the symmetric heap is full");
	return heap[heap_count++];
}

static inline void expect(long got, long want)
{
	if (got != want)
		fail("wrong payload");
}

#define FROM_PE_0(n) for (long i = rank == 0 ? n : 0; i > 0; i--)

static inline void put_slots(long n, int slots)
{
	FROM_PE_0(n) {
		local[0] = local[words - 1] = ++seq;
		for (int slot = slots - 1; slot >= 0; slot--)
			shmem_putmem(remote + slot * words, local, words * sizeof *local, TARGET);
		shmem_quiet();
	}
	shmem_barrier_all();
}

static void put(long n) { put_slots(n, 1); }
static void rate(long n) { put_slots(n, WINDOW); }

static void get(long n)
{
	FROM_PE_0(n) {
		local[0] = local[words - 1] = 0;
		shmem_getmem(local, remote, words * sizeof *local, TARGET);
		expect(local[0], 1);
		expect(local[words - 1], words);
	}
	shmem_barrier_all();
}

static void verify_copy(void)
{
	long *back = buffer(words, sizeof *back);
	FROM_PE_0(1) {
		shmem_getmem(back, remote, words * sizeof *back, TARGET);
		expect(memcmp(back, local, words * sizeof *back), 0);
	}
	shmem_barrier_all();
}

static void fetchadd(long n)
{
	FROM_PE_0(n) expect(shmem_long_atomic_fetch_add(remote, 1, TARGET), ++seq);
	shmem_barrier_all();
}

static void cswap(long n)
{
	FROM_PE_0(n) {
		seq++;
		expect(shmem_long_atomic_compare_swap(remote, seq, seq + 1, TARGET), seq);
	}
	shmem_barrier_all();
}

static void barrier(long n)
{
	while (n-- > 0)
		shmem_barrier_all();
}

static size_t work_words(void) { return words / 2 + 1 + SHMEM_REDUCE_MIN_WRKDATA_SIZE; }

static void check_sum(size_t count)
{
	for (size_t i = 0; i < count; i++)
		expect(in[seq % 2 * words + i], size * (i ? i : seq) + size * (size - 1) / 2);
}

static void reduce(long n)
{
	while (n-- > 0) {
		long turn = ++seq % 2;
		out[0]++;
		shmem_double_sum_to_all(in + turn * words, out, words, 0, 0, size, work + turn * work_words(), sync_words + turn * SHMEM_REDUCE_SYNC_SIZE);
		check_sum(1);
	}
}

static void verify_reduce(void) { check_sum(words); }

static void open_reduce(int slots)
{
	out = symmetric(words);
	in = symmetric(2 * words);
	work = symmetric(2 * work_words());
	sync_words = symmetric(2 * SHMEM_REDUCE_SYNC_SIZE);
	for (size_t i = 0; i < words; i++)
		out[i] = rank + i;
	for (int i = 0; i < 2 * SHMEM_REDUCE_SYNC_SIZE; i++)
		sync_words[i] = SHMEM_SYNC_VALUE;
}

static void open_target(int slots)
{
	remote = symmetric(slots * words);
	local = buffer(words, sizeof *local);
	for (size_t i = 0; i < words; i++) {
		remote[i] = i + 1;
		local[i] = -i;
	}
}

struct loop shmem_loop(const char *kernel)
{
	static const struct {
		const char *name;
		void (*open)(int slots);
		struct loop loop;
	} kernels[] = {
		{"shmem-put", open_target, {put, verify_copy, 1}},
		{"shmem-rate", open_target, {rate, verify_copy, WINDOW}},
		{"shmem-get", open_target, {get, verify_copy, 1}},
		{"shmem-fetchadd", open_target, {fetchadd, NULL, 1}},
		{"shmem-cswap", open_target, {cswap, NULL, 1}},
		{"shmem-barrier", open_target, {barrier, NULL, 1}},
		{"shmem-reduce", open_reduce, {reduce, verify_reduce, 1}},
	};
	while (heap_count > 0)
		shmem_free(heap[--heap_count]);
	words = bytes < sizeof *local ? 1 : bytes / sizeof *local;
	seq = 0;
	for (size_t k = 0; k < COUNT(kernels); k++) {
		if (strcmp(kernel, kernels[k].name))
			continue;
		kernels[k].open(kernels[k].loop.ops);
		shmem_barrier_all();
		return kernels[k].loop;
	}
	return (struct loop){0};
}
