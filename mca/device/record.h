// What Go and C share. record.go has the same layout, and the comments.
#include <stdbool.h>
#include <stdint.h>

enum kind { SEND, SEND_SYNC, SEND_ON_MATCH, PUT, UPDATE, GET, FETCH, FLUSH, FENCE, RECV, RECV_CLAIMED, PEEK, CLAIM };
enum outcome { PENDING, DONE, CANCELLED, NO_MESSAGE, FAILED };
enum atomic { SWAP, COMPARE_SWAP, ADD, AND, OR, XOR };
enum sent { NOT_SENT, SENT, POSTED };
enum { ANY_PEER = -1, CONTROL_BITS = 0 };

struct record {
	void *library[8];
	struct record *next;
	struct batch *batch;
	uint64_t bits, ignore;
	void *data;
	uint64_t length;
	void *key;
	uint64_t size;
	uint64_t operand;
	int32_t peer, code;
	uint32_t id;
	uint8_t kind, outcome, stage, atomic;
	uint8_t small[104];
};

struct batch {
	struct record *receives, *sends;
	struct record *first_done, *last_done;
	uint64_t work;
};

static inline void finish(struct record *r, enum outcome outcome) {
	struct batch *b = r->batch;
	r->outcome = outcome;
	r->next = 0;
	if (b->first_done)
		b->last_done->next = r;
	else
		b->first_done = r;
	b->last_done = r;
	b->work += outcome != NO_MESSAGE;
}

// post_all offers a list's records in order, until post refuses one by returning 0.
static inline void post_all(struct record **list, void *device, int post(void *device, struct record *)) {
	for (struct record *r; (r = *list);) {
		struct record *next = r->next;
		if (!post(device, r))
			return;
		r->batch->work += r->kind < PEEK;
		*list = next;
	}
}
