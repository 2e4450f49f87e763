/* kernel/partitioned.go says what this does. */
#include <string.h>

#include "twin.h"

enum { PARTITIONS = 16 };

static unsigned char *out, *in;
static size_t each;
static uint64_t seq;

static void send_partitions(MPI_Request *request)
{
	MPI_Start(request);
	for (int part = 0; part < PARTITIONS; part++) {
		memcpy(out + part * each, &seq, sizeof seq);
		MPI_Pready(part, *request);
	}
	MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void await_partitions(MPI_Request *request)
{
	MPI_Wait(request, MPI_STATUS_IGNORE);
	for (int part = 0; part < PARTITIONS; part++)
		if (memcmp(in + part * each, &seq, sizeof seq))
			fail("wrong payload");
}

static void run(long n)
{
	MPI_Request sending, receiving;
	MPI_Psend_init(out, PARTITIONS, each, MPI_BYTE, 1 - rank, 0, WORLD, MPI_INFO_NULL, &sending);
	MPI_Precv_init(in, PARTITIONS, each, MPI_BYTE, 1 - rank, 0, WORLD, MPI_INFO_NULL, &receiving);
	while (n-- > 0) {
		seq++;
		MPI_Start(&receiving);
		if (rank == 0)
			send_partitions(&sending);
		await_partitions(&receiving);
		if (rank == 1)
			send_partitions(&sending);
	}
	MPI_Request_free(&sending);
	MPI_Request_free(&receiving);
}

static void verify(void)
{
	if (memcmp(in, out, PARTITIONS * each))
		fail("wrong payload");
}

struct loop partitioned_loop(const char *kernel)
{
	if (strcmp(kernel, "partitioned"))
		return (struct loop){0};
	each = bytes / PARTITIONS > sizeof seq ? bytes / PARTITIONS : sizeof seq;
	out = buffer(PARTITIONS * each, 1);
	in = buffer(PARTITIONS * each, 1);
	for (size_t i = 0; i < PARTITIONS * each; i++)
		out[i] = 1 + i % 251;
	return (struct loop){run, verify, 2};
}
