/* Whole programs. kernel/grid.go and kernel/sort.go say what they do. */
#include <math.h>
#include <string.h>

#include "twin.h"

enum { MIN_SIDE = 32, SWEEPS = 20 };

static int side, width, first, rows, above, below;
static double angle, rr, *b, *x, *r, *p, *q;

#define INNER(i) for (int i = width, end = (rows + 1) * width; i < end; i++)
#define STRIP (sizeof(double) * (rows + 2) * width)

static double wave(int x, int y) { return sin(angle * x) * sin(angle * y); }
static double charge(int x, int y) { return 1 + x * y % 7; }
static double zero(int x, int y) { return 0; }

static double *field(double (*f)(int x, int y))
{
	double *u = buffer((rows + 2) * width, sizeof *u);
	for (int y = 1; y <= rows; y++)
		for (int x = 1; x <= side; x++)
			u[y * width + x] = f(x, first + y);
	return u;
}

static void open_grid(double (*start)(int x, int y))
{
	side = fmax(fmax(MIN_SIDE, size), sqrt(bytes / sizeof(double)));
	width = side + 2;
	first = side * rank / size;
	rows = side * (rank + 1) / size - first;
	above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
	below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
	angle = M_PI / (side + 1);
	b = field(start);
	p = field(zero);
	q = field(zero);
}

static void stencil(double *v, double *u, double own, double neighbours)
{
	MPI_Request halos[4];
	MPI_Irecv(u, width, MPI_DOUBLE, above, 0, WORLD, &halos[0]);
	MPI_Irecv(u + (rows + 1) * width, width, MPI_DOUBLE, below, 0, WORLD, &halos[1]);
	MPI_Isend(u + width, width, MPI_DOUBLE, above, 0, WORLD, &halos[2]);
	MPI_Isend(u + rows * width, width, MPI_DOUBLE, below, 0, WORLD, &halos[3]);
	MPI_Waitall(4, halos, MPI_STATUSES_IGNORE);
	for (long y = 1, w = width; y <= rows; y++)
		for (long i = y * w + 1, end = i + side; i < end; i++)
			v[i] = own * u[i] + neighbours * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
}

static void expect_near(double got, double want)
{
	if (!(fabs(got - want) <= 1e-9 * fabs(want)))
		fail("wrong result");
}

static void heat(long n)
{
	for (long step = 0; step < n * SWEEPS; step++) {
		if (step % SWEEPS == 0)
			memcpy(p, b, STRIP);
		double *next = q;
		stencil(next, p, 0.2, 0.2);
		q = p;
		p = next;
	}
}

static void verify_heat(void)
{
	double fade = pow(0.2 + 0.8 * cos(angle), SWEEPS);
	INNER(i) expect_near(p[i], fade * b[i]);
}

static double dot(const double *u, const double *v)
{
	double sum = 0;
	INNER(i) sum += u[i] * v[i];
	double total = sum;
	MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, WORLD);
	return total;
}

static void add(double *to, const double *u, double a, const double *v) { INNER(i) to[i] = u[i] + a * v[i]; }

static void cg(long n)
{
	while (n-- > 0) {
		memset(x, 0, STRIP);
		memcpy(r, b, STRIP);
		memcpy(p, b, STRIP);
		rr = dot(r, r);
		for (int step = 0; step < SWEEPS; step++) {
			stencil(q, p, 4, -1);
			double pq = dot(p, q), before = rr;
			add(x, x, before / pq, p);
			add(r, r, -before / pq, q);
			rr = dot(r, r);
			add(p, r, rr / before, p);
		}
	}
}

static void verify_cg(void)
{
	stencil(q, x, 4, -1);
	add(q, b, -1, q);
	expect_near(dot(q, q), rr);
}

static uint32_t *keys, *dealt, *got, *spare;
static int key_count, got_count, *send_counts, *send_offsets, *recv_counts, *recv_offsets;

static int starts(int *offsets, const int *counts, int n)
{
	int total = 0;
	for (int i = 0; i < n; i++) {
		int count = counts[i];
		offsets[i] = total;
		total += count;
	}
	return total;
}

static void deal(const uint32_t *keys, int count, uint64_t owners)
{
	memset(send_counts, 0, owners * sizeof(int));
	for (int i = 0; i < count; i++)
		send_counts[keys[i] * owners >> 32]++;
	starts(send_offsets, send_counts, owners);
	for (int i = 0; i < count; i++)
		dealt[send_offsets[keys[i] * owners >> 32]++] = keys[i];
	starts(send_offsets, send_counts, owners);
}

static void radix_sort(uint32_t *keys, uint32_t *spare, int count)
{
	for (int shift = 0; shift < 32; shift += 8) {
		int next[256] = {0};
		for (int i = 0; i < count; i++)
			next[keys[i] >> shift & 255]++;
		starts(next, next, 256);
		for (int i = 0; i < count; i++)
			spare[next[keys[i] >> shift & 255]++] = keys[i];
		uint32_t *sorted = spare;
		spare = keys;
		keys = sorted;
	}
}

static void sort(long n)
{
	while (n-- > 0) {
		deal(keys, key_count, size);
		MPI_Alltoall(send_counts, 1, MPI_INT, recv_counts, 1, MPI_INT, WORLD);
		got_count = starts(recv_offsets, recv_counts, size);
		MPI_Alltoallv(dealt, send_counts, send_offsets, MPI_UINT32_T, got, recv_counts, recv_offsets, MPI_UINT32_T, WORLD);
		radix_sort(got, spare, got_count);
	}
}

static void verify_sort(void)
{
	int64_t balance = 0;
	for (int i = 0; i < key_count; i++)
		balance += keys[i];
	for (int i = 0; i < got_count; i++) {
		balance -= got[i];
		if ((uint64_t)got[i] * size >> 32 != rank || (i > 0 && got[i] < got[i - 1]))
			fail("wrong result");
	}
	MPI_Allreduce(MPI_IN_PLACE, &balance, 1, MPI_INT64_T, MPI_SUM, WORLD);
	if (balance != 0)
		fail("wrong result");
}

static struct loop open_sort(void)
{
	key_count = fmax(1, bytes / sizeof *keys / size);
	keys = buffer(key_count, sizeof *keys);
	dealt = buffer(key_count, sizeof *keys);
	got = buffer(2 * key_count + 64, sizeof *keys);
	spare = buffer(2 * key_count + 64, sizeof *keys);
	send_counts = buffer(size, sizeof(int));
	send_offsets = buffer(size, sizeof(int));
	recv_counts = buffer(size, sizeof(int));
	recv_offsets = buffer(size, sizeof(int));
	for (int i = 0; i < key_count; i++) {
		uint64_t x = ((uint64_t)rank * key_count + i) * 0x9e3779b97f4a7c15;
		keys[i] = (x ^ x >> 29) * 0xbf58476d1ce4e5b9 >> 32;
	}
	return (struct loop){sort, verify_sort, 1};
}

struct loop program_loop(const char *kernel)
{
	if (!strcmp(kernel, "heat")) {
		open_grid(wave);
		return (struct loop){heat, verify_heat, SWEEPS};
	}
	if (!strcmp(kernel, "cg")) {
		open_grid(charge);
		x = field(zero);
		r = field(zero);
		return (struct loop){cg, verify_cg, SWEEPS};
	}
	return strcmp(kernel, "sort") ? (struct loop){0} : open_sort();
}
