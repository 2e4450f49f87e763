//go:build ofi

#include "glue.h"

#include "../clib/clib.h"

// The rest of libfabric is reached through the objects that these return.
#define FUNCTIONS(X) X(fi_version) X(fi_strerror) X(fi_dupinfo) X(fi_getinfo) X(fi_freeinfo) X(fi_fabric)
#define POINTER(name) __typeof__(name) *name;
#define NAME(name) #name,

static struct { FUNCTIONS(POINTER) } lib;

int ofi_load(const char *path, char *why, size_t room) {
	static const char *const names[] = {FUNCTIONS(NAME) NULL};
	static const char *const defaults[] = {
		// Signals, and the choice of CPUs, are not for PSM to take.
		"IPATH_NO_BACKTRACE", "1", "HFI_NO_BACKTRACE", "1", "IPATH_NO_CPUAFFINITY", "1", "HFI_NO_CPUAFFINITY", "1",
		// Past this many unexpected messages tcp stops reading, and a receive of a later one never ends.
		"FI_TCP_MAX_SAVED", "1000000000", NULL};
	return load_library(path, defaults, names, (void **)&lib, why, room);
}

uint32_t ofi_version(void) { return lib.fi_version(); }

const char *ofi_error_text(int code) { return lib.fi_strerror(code); }

int ofi_getinfo(struct fi_info **list) {
	struct fi_info *hints = lib.fi_dupinfo(NULL);
	if (!hints)
		return -FI_ENOMEM;
	hints->caps = FI_TAGGED | FI_DIRECTED_RECV;
	hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
	hints->domain_attr->cq_data_size = 4; // for the sender's rank
	struct handlers go;                   // providers are loaded here
	save_handlers(&go);
	int code = lib.fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, list);
	restore_handlers(&go);
	lib.fi_freeinfo(hints);
	return code;
}

void ofi_freeinfo(struct fi_info *list) { lib.fi_freeinfo(list); }

int ofi_open_fabric(struct endpoint *e, struct fi_info *info) { return lib.fi_fabric(info->fabric_attr, &e->fabric, NULL); }

int ofi_open_endpoint(struct endpoint *e, struct fi_info *info) {
	struct handlers go; // shm takes signals here, whatever the environment says
	save_handlers(&go);
	int code = fi_endpoint(e->domain, info, &e->ep, NULL);
	restore_handlers(&go);
	return code;
}

int ofi_bind_addresses(struct endpoint *e) {
	int code = fi_ep_bind(e->ep, &e->av->fid, 0);
	if (code)
		e->ep = NULL; // rxm crashes if it is to close an endpoint that has no address vector
	return code;
}

// ofi_open_queue leaves the descriptor alone if the provider has none.
int ofi_open_queue(struct endpoint *e, bool wakes, int *descriptor) {
	struct fi_cq_attr attr = {.format = FI_CQ_FORMAT_TAGGED, .wait_obj = FI_WAIT_FD};
	if (wakes && fi_cq_open(e->domain, &attr, &e->cq, NULL) == 0) {
		int given = -1;
		if (fi_control(&e->cq->fid, FI_GETWAIT, &given) == 0) {
			*descriptor = given;
			return 0;
		}
		fi_close(&e->cq->fid);
	}
	e->cq = NULL;
	attr.wait_obj = FI_WAIT_NONE;
	return fi_cq_open(e->domain, &attr, &e->cq, NULL);
}

int ofi_try_wait(struct endpoint *e) {
	struct fid *queue = &e->cq->fid;
	return fi_trywait(e->fabric, &queue, 1);
}

static void fail(struct record *r, int code) {
	r->code = code;
	if (code == FI_ENOMSG && r->kind >= PEEK)
		finish(r, NO_MESSAGE);
	else
		finish(r, code == FI_ECANCELED && r->kind == RECV ? CANCELLED : FAILED);
}

static int taken(struct record *r, ssize_t result) {
	if (result && result != -FI_EAGAIN)
		fail(r, -result);
	return result != -FI_EAGAIN;
}

static inline void *descriptor_of(struct record *r) { return r->key ? fi_mr_desc(r->key) : NULL; }

static int post_receive(void *endpoint, struct record *r) {
	static const uint64_t flags[] = {[RECV_CLAIMED] = FI_CLAIM, [PEEK] = FI_PEEK, [CLAIM] = FI_PEEK | FI_CLAIM};
	struct endpoint *e = endpoint;
	fi_addr_t source = r->peer == ANY_PEER ? FI_ADDR_UNSPEC : e->addresses[r->peer];
	void *descriptor = descriptor_of(r);
	// rxm never ends an empty receive of a long message. An empty record has a spare byte.
	struct iovec data = {r->data, r->length ? r->length : 1};
	if (r->kind == RECV)
		return taken(r, fi_trecv(e->ep, data.iov_base, data.iov_len, descriptor, source, r->bits, r->ignore, r));
	struct fi_msg_tagged message = {&data, &descriptor, r->kind == RECV_CLAIMED, source, r->bits, r->ignore, r};
	return taken(r, fi_trecvmsg(e->ep, &message, flags[r->kind] | FI_COMPLETION));
}

static inline uint64_t data_of(struct endpoint *e, uint64_t mark, uint64_t length) {
	uint8_t low = mark;
	uint64_t value = low ? low : length < e->max_value ? length : e->max_value;
	return (value << FLAG_BITS | (low ? LOW_MARK : 0) | mark >> 8) << e->rank_bits | e->rank;
}

static inline uint64_t value_in(struct endpoint *e, uint64_t data) { return data >> e->rank_bits >> FLAG_BITS & e->max_value; }

static int post_send(void *endpoint, struct record *r) {
	struct endpoint *e = endpoint;
	return taken(r, fi_tsenddata(e->ep, r->data, r->length, descriptor_of(r), data_of(e, r->operand, r->length), e->addresses[r->peer], r->bits, r));
}

static inline void succeed(struct endpoint *e, struct record *r, uint64_t data, uint64_t bits, size_t size) {
	if (r->kind >= RECV) {
		uint64_t flags = data >> e->rank_bits;
		r->peer = data & ((1 << e->rank_bits) - 1);
		r->operand = (flags & HIGH_MARK) << 8 | (flags & LOW_MARK ? value_in(e, data) : 0);
		r->bits = bits;
		r->size = size;
	}
	finish(r, DONE);
}

static int read_failure(struct endpoint *e) {
	struct fi_cq_err_entry entry = {0};
	ssize_t n = fi_cq_readerr(e->cq, &entry, 0);
	if (n < 0) {
		e->code = -n;
		return n == -FI_EAGAIN ? 0 : BROKEN_QUEUE;
	}
	struct record *r = entry.op_context;
	e->code = abs(entry.err);
	if (r && e->code == FI_ETRUNC) {
		size_t size = value_in(e, entry.data), reported = r->length + !r->length + entry.olen;
		if (size == e->max_value && reported > size)
			size = reported;
		succeed(e, r, entry.data, entry.tag, size > r->length ? size : r->length + 1); // shm tells the sender too
		return 0;
	}
	if (e->code != FI_ENOMSG && e->code != FI_ECANCELED) {
		char space[sizeof e->words] = "";
		const char *words = fi_cq_strerror(e->cq, entry.prov_errno, entry.err_data, space, sizeof space);
		snprintf(e->words, sizeof e->words, "%s", words ? words : "");
	}
	if (!r)
		return FAILED_INJECT;
	fail(r, e->code);
	return 0;
}

// read_queue returns false if the queue is empty, or has failed.
static bool read_queue(struct endpoint *e) {
	struct fi_cq_tagged_entry entries[32];
	ssize_t n = fi_cq_read(e->cq, entries, sizeof entries / sizeof *entries);
	if (n == -FI_EAVAIL) {
		e->failure = read_failure(e);
		return !e->failure;
	}
	if (n < 0 && n != -FI_EAGAIN) {
		e->code = -n;
		e->failure = BROKEN_QUEUE;
	}
	for (ssize_t i = 0; i < n; i++)
		succeed(e, entries[i].op_context, entries[i].data, entries[i].tag, entries[i].len);
	return n > 0;
}

int ofi_step(uintptr_t endpoint, uintptr_t batch, int polls) {
	struct endpoint *e = (struct endpoint *)endpoint;
	struct batch *b = (struct batch *)batch;
	post_all(&b->receives, e, post_receive);
	post_all(&b->sends, e, post_send);
	for (; polls > 0 && !e->failure; polls = b->work ? 0 : polls - 1)
		read_queue(e);
	return e->failure;
}

enum sent ofi_send(uintptr_t endpoint, int32_t peer, uint64_t bits, const uint8_t *data, size_t length, struct record *spare) {
	struct endpoint *e = (struct endpoint *)endpoint;
	if (length <= e->inject_size)
		return fi_tinjectdata(e->ep, data, length, data_of(e, 0, length), e->addresses[peer], bits) ? NOT_SENT : SENT;
	return spare && !fi_tsenddata(e->ep, data, length, NULL, data_of(e, 0, length), e->addresses[peer], bits, spare) ? POSTED : NOT_SENT;
}

// psm3 frees a request as it queues the completion, and would cancel whatever has taken its place.
int ofi_cancel(uintptr_t endpoint, uintptr_t record) {
	struct endpoint *e = (struct endpoint *)endpoint;
	struct record *r = (struct record *)record;
	while (!e->failure && r->outcome == PENDING && read_queue(e)) {
	}
	return r->outcome == PENDING ? fi_cancel(&e->ep->fid, r) : 0;
}
