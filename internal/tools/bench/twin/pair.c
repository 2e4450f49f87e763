/* Kernels for two ranks. kernel/pair.go says what each does. */
#include <pthread.h>
#include <string.h>

#include "twin.h"

enum { WORD = 8, LINE = 64, WINDOW = 64, POSTED = 4096, THREADS = 12, TRIPS = 10, ACK = POSTED };

typedef unsigned char byte;

/* One rank's end of a conversation. */
struct end {
	byte *out, *in;
	uint64_t seq;
	int tag, from, wanted;
	long n;
	char apart[128];
};

static struct end ends[THREADS], *const e = ends;
static MPI_Request requests[POSTED];
static MPI_Datatype every_other = MPI_DATATYPE_NULL;

#define PEER (1 - rank)

static inline void put(byte *p, uint64_t v) { memcpy(p, &v, WORD); }

static inline void expect(const byte *p, uint64_t v)
{
	if (memcmp(p, &v, WORD))
		fail("wrong payload");
}

static inline void stamp(byte *p, uint64_t seq)
{
	if (bytes >= WORD)
		put(p, seq);
	if (bytes >= 2 * WORD)
		put(p + bytes - WORD, seq);
}

static inline void check(const byte *p, uint64_t seq)
{
	if (bytes >= WORD)
		expect(p, seq);
	if (bytes >= 2 * WORD)
		expect(p + bytes - WORD, seq);
}

static void open_end(struct end *e, int tag, size_t length)
{
	*e = (struct end){.out = buffer(length, 1), .in = buffer(length, 1), .tag = tag, .from = PEER, .wanted = tag};
	for (size_t i = 0; i < length; i++)
		e->out[i] = 1 + i % 251;
}

/* Both ranks hold the same pattern, so the receiver's own is the model. */
static void verify(void)
{
	stamp(e->out, e->seq);
	if (rank == 1 && memcmp(e->in, e->out, bytes))
		fail("wrong payload");
}

static inline void send(const byte *p, size_t n, int tag) { MPI_Send(p, n, MPI_BYTE, PEER, tag, WORLD); }
static inline void recv(byte *p, size_t n, int tag) { MPI_Recv(p, n, MPI_BYTE, PEER, tag, WORLD, MPI_STATUS_IGNORE); }

static void acknowledge(void)
{
	if (rank == 0)
		recv(NULL, 0, ACK);
	else
		send(NULL, 0, ACK);
}

static inline void receive(struct end *e)
{
	MPI_Recv(e->in, bytes, MPI_BYTE, e->from, e->wanted, WORLD, MPI_STATUS_IGNORE);
	check(e->in, e->seq);
}

static void ping_pong(struct end *e, long n)
{
	while (n-- > 0) {
		e->seq++;
		if (rank == 1)
			receive(e);
		stamp(e->out, e->seq);
		send(e->out, bytes, e->tag);
		if (rank == 0)
			receive(e);
	}
}

static void latency(long n) { ping_pong(e, n); }

static void wildcard(long n)
{
	e->from = MPI_ANY_SOURCE;
	e->wanted = MPI_ANY_TAG;
	ping_pong(e, n);
}

static void both(long n)
{
	while (n-- > 0) {
		stamp(e->out, ++e->seq);
		MPI_Irecv(e->in, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[0]);
		MPI_Isend(e->out, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		check(e->in, e->seq);
	}
}

static void window(int count, size_t step)
{
	e->seq++;
	int slots = step ? count : 1;
	if (rank == 0) {
		for (int i = 0; i < slots; i++)
			stamp(e->out + i * step, e->seq + i);
		for (int i = 0; i < count; i++)
			MPI_Isend(e->out + i * step, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[i]);
		MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
	} else {
		for (int i = 0; i < count; i++)
			MPI_Irecv(e->in + i * step, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[i]);
		MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
		for (int i = 0; i < slots; i++)
			check(e->in + i * step, e->seq + i);
	}
	acknowledge();
}

static void rate(long n)
{
	while (n-- > 0)
		window(WINDOW, bytes);
}

static void stream(long n)
{
	for (; n > 0; n -= WINDOW)
		window(n < WINDOW ? n : WINDOW, 0);
}

static void fresh(long n)
{
	while (n-- > 0) {
		uint64_t seq = ++e->seq;
		byte *p = rank == 0 ? e->out : e->in;
		size_t length = bytes;
		if (rank == 0) {
			for (size_t i = 0; i + WORD <= length; i += LINE)
				put(p + i, seq + i);
			send(p, length, 0);
		} else {
			recv(p, length, 0);
			for (size_t i = 0; i + WORD <= length; i += LINE)
				expect(p + i, seq + i);
		}
	}
	acknowledge();
}

static void match(long n)
{
	while (n-- > 0) {
		e->seq++;
		if (rank == 0) {
			acknowledge();
			for (int tag = POSTED - 1; tag >= 0; tag--) {
				stamp(e->out, e->seq + tag);
				send(e->out, bytes, tag);
			}
			continue;
		}
		for (int tag = 0; tag < POSTED; tag++)
			MPI_Irecv(e->in + tag * bytes, bytes, MPI_BYTE, PEER, tag, WORLD, &requests[tag]);
		acknowledge();
		MPI_Waitall(POSTED, requests, MPI_STATUSES_IGNORE);
		for (int tag = 0; tag < POSTED; tag++)
			check(e->in + tag * bytes, e->seq + tag);
	}
}

static void *converse(void *end)
{
	ping_pong(end, ((struct end *)end)->n);
	return NULL;
}

static void threads(long n)
{
	pthread_t ids[THREADS];
	for (int i = 0; i < THREADS; i++) {
		ends[i].n = n * TRIPS;
		if (pthread_create(&ids[i], NULL, converse, &ends[i]))
			fail("cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
}

static size_t strided_words(void) { return bytes < WORD ? 1 : bytes / WORD; }

static void strided(long n)
{
	size_t last = 2 * WORD * (strided_words() - 1);
	while (n-- > 0) {
		e->seq++;
		for (int sender = 0; sender < 2; sender++) {
			if (rank == sender) {
				put(e->out, e->seq);
				put(e->out + last, e->seq);
				MPI_Send(e->out, 1, every_other, PEER, 0, WORLD);
			} else {
				MPI_Recv(e->in, 1, every_other, PEER, 0, WORLD, MPI_STATUS_IGNORE);
				expect(e->in, e->seq);
				expect(e->in + last, e->seq);
			}
		}
	}
}

static void verify_strided(void)
{
	for (size_t i = 0; i < 2 * WORD * strided_words(); i += 2 * WORD) {
		expect(e->in + i + WORD, 0);
		if (memcmp(e->in + i, e->out + i, WORD))
			fail("wrong payload");
	}
}

static struct loop open_strided(void)
{
	open_end(e, 0, 2 * WORD * strided_words());
	if (every_other != MPI_DATATYPE_NULL)
		MPI_Type_free(&every_other);
	MPI_Type_vector(strided_words(), 1, 2, MPI_UINT64_T, &every_other);
	MPI_Type_commit(&every_other);
	return (struct loop){strided, verify_strided, 2};
}

struct loop pair_loop(const char *kernel)
{
	static const struct {
		const char *name;
		int ends, slots;
		struct loop loop;
	} kernels[] = {
		{"latency", 1, 1, {latency, verify, 2}},
		{"wildcard", 1, 1, {wildcard, verify, 2}},
		{"rate", 1, WINDOW, {rate, verify, WINDOW}},
		{"stream", 1, 1, {stream, verify, 1}},
		{"both", 1, 1, {both, verify, 2}},
		{"fresh", 1, 1, {fresh, NULL, 1}},
		{"match", 1, POSTED, {match, NULL, POSTED}},
		{"threads", THREADS, 1, {threads, verify, 2 * THREADS * TRIPS}},
	};
	if (!strcmp(kernel, "strided"))
		return open_strided();
	for (size_t k = 0; k < COUNT(kernels); k++) {
		if (strcmp(kernel, kernels[k].name))
			continue;
		for (int i = 0; i < kernels[k].ends; i++)
			open_end(&ends[i], i, bytes * kernels[k].slots);
		return kernels[k].loop;
	}
	return (struct loop){0};
}
