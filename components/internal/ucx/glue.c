//go:build ucx

#include "glue.h"

#include "../clib/clib.h"

#define FUNCTIONS(X) \
	X(ucs_status_string) X(ucp_get_version) X(ucp_config_read) X(ucp_config_release) X(ucp_init_version) \
	X(ucp_context_print_info) X(ucp_cleanup) X(ucp_mem_map) X(ucp_mem_unmap) X(ucp_mem_advise) X(ucp_mem_query) X(ucp_config_modify) X(ucp_worker_fence) \
	X(ucp_rkey_pack) \
	X(ucp_rkey_buffer_release) X(ucp_ep_rkey_unpack) X(ucp_rkey_destroy) X(ucp_worker_create) \
	X(ucp_worker_get_address) X(ucp_worker_release_address) X(ucp_worker_get_efd) X(ucp_worker_arm) \
	X(ucp_worker_progress) X(ucp_worker_flush_nbx) X(ucp_worker_destroy) X(ucp_ep_create) X(ucp_ep_close_nbx) \
	X(ucp_tag_send_nbx) X(ucp_tag_send_sync_nbx) \
	X(ucp_tag_recv_nbx) X(ucp_tag_probe_nb) X(ucp_tag_msg_recv_nbx) X(ucp_put_nbx) \
	X(ucp_get_nbx) X(ucp_atomic_op_nbx) X(ucp_request_cancel) X(ucp_request_check_status) X(ucp_request_free)
#define POINTER(name) __typeof__(name) *name;
#define NAME(name) #name,

static struct { FUNCTIONS(POINTER) } lib;

int ucx_load(const char *path, char *why, size_t room) {
	static const char *const names[] = {FUNCTIONS(NAME) NULL};
	static const char *const defaults[] = {
		// Signals are Go's, and standard output is the program's.
		"UCX_ERROR_SIGNALS", "", "UCX_DEBUG_SIGNO", "0", "UCX_LOG_FILE", "stderr",
		// The memory hooks patch libc under running threads, and miss Go's own system calls.
		"UCX_MEM_EVENTS", "no", "UCX_MEM_MMAP_HOOK_MODE", "none", "UCX_MEM_MALLOC_HOOKS", "no", "UCX_MEM_MALLOC_RELOC", "no",
		// Without them UCX takes registration to be free, and over TCP would spend a microsecond on it for the shortest message.
		"UCX_ZCOPY_THRESH", "2k",
		// This makes a rendezvous of each send that asks for fast completion, as only SEND_ON_MATCH does.
		// It also caps the messages that are sent inline.
		"UCX_RNDV_SEND_NBR_THRESH", "512", NULL};
	return load_library(path, defaults, names, (void **)&lib, why, room);
}

const char *ucx_status_text(ucs_status_t status) { return lib.ucs_status_string(status); }

void ucx_version(unsigned *major, unsigned *minor, unsigned *release) { lib.ucp_get_version(major, minor, release); }

ucs_status_t ucx_read_config(ucp_config_t **config) { return lib.ucp_config_read(NULL, NULL, config); }

ucs_status_t ucx_fence_by_endpoint(ucp_config_t *config) { return lib.ucp_config_modify(config, "FENCE_MODE", "ep_based"); }

ucs_status_t ucx_init(ucp_config_t *config, uint64_t features, int ranks, ucp_context_h *context) {
	ucp_params_t params = {
		.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
		.features = features | UCP_FEATURE_WAKEUP,
		.estimated_num_eps = ranks,
	};
	ucs_status_t status = lib.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &params, config, context);
	lib.ucp_config_release(config);
	return status;
}

char *ucx_describe(ucp_context_h context) {
	char *text = NULL;
	size_t length;
	FILE *stream = open_memstream(&text, &length);
	if (stream) {
		lib.ucp_context_print_info(context, stream);
		fclose(stream);
	}
	return text;
}

void ucx_cleanup(ucp_context_h context) { lib.ucp_cleanup(context); }

ucs_status_t ucx_map(ucp_context_h context, uintptr_t address, size_t length, bool on_demand, uintptr_t *key) {
	ucp_mem_map_params_t params = {
		.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS,
		.address = (void *)address,
		.length = length,
		.flags = on_demand ? UCP_MEM_MAP_NONBLOCK : 0,
	};
	return lib.ucp_mem_map(context, &params, (ucp_mem_h *)key);
}

// UCS_MEMORY_TYPE_RDMA, which headers before 1.16 lack.
enum { CARD_MEMORY = 5 };

ucs_status_t ucx_allocate(ucp_context_h context, void *at, size_t length, uintptr_t *key) {
	ucp_mem_map_params_t params = {
		.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS | UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
		.address = at,
		.length = length,
		.flags = UCP_MEM_MAP_ALLOCATE | (at ? UCP_MEM_MAP_FIXED | UCP_MEM_MAP_NONBLOCK : 0),
		.memory_type = at ? UCS_MEMORY_TYPE_HOST : (ucs_memory_type_t)CARD_MEMORY,
	};
	return lib.ucp_mem_map(context, &params, (ucp_mem_h *)key);
}

ucs_status_t ucx_locate(uintptr_t key, void **address) {
	ucp_mem_attr_t attributes = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
	ucs_status_t status = lib.ucp_mem_query((ucp_mem_h)key, &attributes);
	*address = attributes.address;
	return status;
}

ucs_status_t ucx_will_need(ucp_context_h context, uintptr_t key, uintptr_t address, size_t length) {
	ucp_mem_advise_params_t params = {
		.field_mask = UCP_MEM_ADVISE_PARAM_FIELD_ADDRESS | UCP_MEM_ADVISE_PARAM_FIELD_LENGTH | UCP_MEM_ADVISE_PARAM_FIELD_ADVICE,
		.address = (void *)address,
		.length = length,
		.advice = UCP_MADV_WILLNEED,
	};
	return lib.ucp_mem_advise(context, (ucp_mem_h)key, &params);
}

ucs_status_t ucx_unmap(ucp_context_h context, uintptr_t key) { return lib.ucp_mem_unmap(context, (ucp_mem_h)key); }

ucs_status_t ucx_pack(ucp_context_h context, uintptr_t key, void **packed, size_t *length) {
	return lib.ucp_rkey_pack(context, (ucp_mem_h)key, packed, length);
}

void ucx_release_packed(void *packed) { lib.ucp_rkey_buffer_release(packed); }

void ucx_destroy_key(ucp_rkey_h key) { lib.ucp_rkey_destroy(key); }

ucs_status_t ucx_create_worker(ucp_context_h context, struct worker *w) {
	ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE, .thread_mode = UCS_THREAD_MODE_SERIALIZED};
	return lib.ucp_worker_create(context, &params, &w->handle);
}

ucs_status_t ucx_address(struct worker *w, ucp_address_t **address, size_t *length) {
	return lib.ucp_worker_get_address(w->handle, address, length);
}

void ucx_release_address(struct worker *w, ucp_address_t *address) { lib.ucp_worker_release_address(w->handle, address); }

ucs_status_t ucx_descriptor(struct worker *w, int *fd) { return lib.ucp_worker_get_efd(w->handle, fd); }

ucs_status_t ucx_arm(struct worker *w) { return lib.ucp_worker_arm(w->handle); }

// ucx_disconnect returns a request for ucx_await, or else sets the status.
void *ucx_disconnect(struct worker *w, int rank, bool shares_memory, ucs_status_t *status) {
	struct link *l = &w->links[rank];
	if (l->key)
		lib.ucp_rkey_destroy(l->key);
	// A flush over a network logs an error if the peer has left first. Closing without one
	// needs UCX's watch for a death, so an endpoint on loopback ends with its worker.
	bool force = w->places[rank].other_host;
	ucp_request_param_t param = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS, .flags = force ? UCP_EP_CLOSE_FLAG_FORCE : 0};
	ucs_status_ptr_t request = l->ep && (force || shares_memory) ? lib.ucp_ep_close_nbx(l->ep, &param) : NULL;
	*status = UCS_PTR_STATUS(request);
	return UCS_PTR_IS_PTR(request) ? request : NULL;
}

ucs_status_t ucx_await(struct worker *w, void *request, bool give_up) {
	lib.ucp_worker_progress(w->handle);
	ucs_status_t status = lib.ucp_request_check_status(request);
	if (status != UCS_INPROGRESS || give_up)
		lib.ucp_request_free(request);
	return status;
}

void ucx_destroy_worker(struct worker *w, bool has_tags) {
	// UCX would warn of each message that nobody has received.
	ucp_tag_recv_info_t info;
	ucp_request_param_t nowhere = {0};
	for (ucp_tag_message_h message; has_tags && (message = lib.ucp_tag_probe_nb(w->handle, 0, 0, 1, &info));) {
		ucs_status_ptr_t request = lib.ucp_tag_msg_recv_nbx(w->handle, NULL, 0, message, &nowhere);
		if (UCS_PTR_IS_PTR(request))
			lib.ucp_request_free(request);
	}
	lib.ucp_worker_destroy(w->handle);
}

// What a record keeps for UCX.
enum { REQUEST, MESSAGE, WORKER };

static void end(struct record *r, ucs_status_t status) {
	r->code = status;
	finish(r, status == UCS_OK ? DONE : status == UCS_ERR_CANCELED && r->kind == RECV ? CANCELLED : FAILED);
}

static void on_end(void *request, ucs_status_t status, void *record) {
	struct record *r = record;
	if (r->library[REQUEST])
		lib.ucp_request_free(request);
	r->library[REQUEST] = NULL;
	end(r, status);
}

static void take_envelope(struct record *r, const ucp_tag_recv_info_t *info) {
	int shift = ((struct worker *)r->library[WORKER])->shift;
	r->peer = info->sender_tag >> shift;
	r->bits = info->sender_tag & ((1ull << shift) - 1);
	r->size = info->length;
}

static void on_receive(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info, void *record) {
	if (status == UCS_ERR_MESSAGE_TRUNCATED)
		status = UCS_OK;
	if (status != UCS_ERR_CANCELED) // a failure follows a match, and is blamed on the sender
		take_envelope(record, info);
	on_end(request, status, record);
}

static void on_broken_link(void *link, ucp_ep_h ep, ucs_status_t status) {
	struct link *l = link;
	l->status = status;
	l->worker->broken = 1;
}

// follow takes what a call has returned, whose callback may have run already.
static void follow(struct record *r, ucs_status_ptr_t request) {
	if (!UCS_PTR_IS_PTR(request))
		end(r, UCS_PTR_STATUS(request));
	else if (r->outcome == PENDING)
		r->library[REQUEST] = request;
	else
		lib.ucp_request_free(request);
}

static inline ucp_request_param_t param_of(struct record *r) {
	r->stage = IN_OPERATION;
	return (ucp_request_param_t){
		.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | (r->key ? UCP_OP_ATTR_FIELD_MEMH : 0),
		.cb.send = on_end,
		.user_data = r,
		.memh = r->key,
	};
}

static int post_receive(void *worker, struct record *r) {
	struct worker *w = r->library[WORKER] = worker;
	ucp_tag_t tag = r->bits, mask = ~r->ignore;
	if (r->peer != ANY_PEER)
		tag |= (uint64_t)r->peer << w->shift;
	else if (r->bits != CONTROL_BITS)
		mask &= (1ull << w->shift) - 1;
	ucp_request_param_t param = param_of(r);
	param.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL; // older releases give the envelope only to a callback
	param.cb.recv = on_receive;
	ucp_tag_recv_info_t info;
	if (r->kind == RECV) {
		follow(r, lib.ucp_tag_recv_nbx(w->handle, r->data, r->length, tag, mask, &param));
	} else if (r->kind == RECV_CLAIMED) {
		follow(r, lib.ucp_tag_msg_recv_nbx(w->handle, r->data, r->length, r->library[MESSAGE], &param));
	} else if ((r->library[MESSAGE] = lib.ucp_tag_probe_nb(w->handle, tag, mask, r->kind == CLAIM, &info))) {
		take_envelope(r, &info);
		finish(r, DONE);
	} else {
		finish(r, NO_MESSAGE);
	}
	return 1;
}

static ucs_status_t connect_link(struct worker *w, struct record *r) {
	struct link *l = &w->links[r->peer];
	struct place *place = &w->places[r->peer];
	// Shared memory is not used under UCX's own watch for a death, and a lifeline serves there.
	ucp_ep_params_t params = {
		.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER,
		.address = place->address,
		.err_mode = place->other_host ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE,
		.err_handler = {on_broken_link, l},
	};
	l->worker = w;
	r->stage = IN_CONNECT;
	ucs_status_t status = lib.ucp_ep_create(w->handle, &params, &l->ep);
	if (status != UCS_OK || !place->packed_key)
		return status;
	r->stage = IN_UNPACK;
	return lib.ucp_ep_rkey_unpack(l->ep, place->packed_key, &l->key);
}

static inline ucp_tag_t tag_of(struct worker *w, uint64_t bits) { return bits == CONTROL_BITS ? bits : bits | w->source; }

static ucs_status_ptr_t post_atomic(ucp_ep_h ep, ucp_rkey_h key, uint64_t target, struct record *r, ucp_request_param_t *param) {
	static const ucp_atomic_op_t opcodes[] = {
		[SWAP] = UCP_ATOMIC_OP_SWAP, [COMPARE_SWAP] = UCP_ATOMIC_OP_CSWAP, [ADD] = UCP_ATOMIC_OP_ADD,
		[AND] = UCP_ATOMIC_OP_AND,   [OR] = UCP_ATOMIC_OP_OR,              [XOR] = UCP_ATOMIC_OP_XOR,
	};
	param->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | (r->kind == FETCH ? UCP_OP_ATTR_FIELD_REPLY_BUFFER : 0);
	param->datatype = ucp_dt_make_contig(r->length);
	param->reply_buffer = r->data;
	return lib.ucp_atomic_op_nbx(ep, opcodes[r->atomic], &r->operand, 1, target, key, param);
}

static ucs_status_ptr_t start_access(struct worker *w, struct link *l, struct record *r, ucp_request_param_t *param) {
	ucp_rkey_h key = l->key;
	uint64_t target = w->places[r->peer].base + r->bits;
	struct region *region = (struct region *)r->ignore;
	if (region) {
		ucp_rkey_h *unpacked = &region->keys[w->index];
		ucs_status_t status = *unpacked ? UCS_OK : lib.ucp_ep_rkey_unpack(l->ep, region->packed_key, unpacked);
		if (status != UCS_OK) {
			r->stage = IN_UNPACK;
			return UCS_STATUS_PTR(status);
		}
		key = *unpacked;
		target = region->base + r->bits;
	}
	if (!key)
		return UCS_STATUS_PTR(UCS_ERR_UNREACHABLE); // an earlier record has the reason
	if (r->kind == PUT)
		return lib.ucp_put_nbx(l->ep, r->data, r->length, target, key, param);
	if (r->kind == GET)
		return lib.ucp_get_nbx(l->ep, r->data, r->length, target, key, param);
	return post_atomic(l->ep, key, target, r, param);
}

static ucs_status_ptr_t start_send(struct worker *w, struct record *r) {
	ucp_request_param_t param = param_of(r);
	if (r->kind == FLUSH)
		return lib.ucp_worker_flush_nbx(w->handle, &param);
	if (r->kind == FENCE)
		return UCS_STATUS_PTR(lib.ucp_worker_fence(w->handle));
	struct link *l = &w->links[r->peer];
	ucs_status_t status = l->ep ? UCS_OK : connect_link(w, r);
	if (status != UCS_OK)
		return UCS_STATUS_PTR(status);
	r->stage = IN_OPERATION;
	if (r->kind == SEND_ON_MATCH)
		param.op_attr_mask |= UCP_OP_ATTR_FLAG_FAST_CMPL;
	if (r->kind <= SEND_ON_MATCH)
		return (r->kind == SEND ? lib.ucp_tag_send_nbx : lib.ucp_tag_send_sync_nbx)(l->ep, r->data, r->length, tag_of(w, r->bits), &param);
	return start_access(w, l, r, &param);
}

static int post_send(void *worker, struct record *r) {
	follow(r, start_send(worker, r));
	return 1;
}

int ucx_step(uintptr_t worker, uintptr_t batch, int polls) {
	struct worker *w = (struct worker *)worker;
	struct batch *b = (struct batch *)batch;
	post_all(&b->receives, w, post_receive);
	post_all(&b->sends, w, post_send);
	for (; polls > 0; polls = b->work ? 0 : polls - 1)
		b->work += lib.ucp_worker_progress(w->handle);
	return w->broken;
}

enum sent ucx_send(uintptr_t worker, int32_t peer, uint64_t bits, const uint8_t *data, size_t length, struct record *spare) {
	struct worker *w = (struct worker *)worker;
	ucp_ep_h ep = w->links[peer].ep;
	if (!ep)
		return NOT_SENT;
	ucp_request_param_t param; // UCX reads only what the mask names
	param.op_attr_mask = spare ? UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA : UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL;
	param.cb.send = on_end;
	param.user_data = spare;
	ucs_status_ptr_t request = lib.ucp_tag_send_nbx(ep, data, length, tag_of(w, bits), &param);
	if (!UCS_PTR_IS_PTR(request))
		return request ? NOT_SENT : SENT;
	spare->library[REQUEST] = request;
	spare->stage = IN_OPERATION;
	return POSTED;
}

void ucx_cancel(uintptr_t worker, uintptr_t record) {
	void *request = ((struct record *)record)->library[REQUEST];
	if (request)
		lib.ucp_request_cancel(((struct worker *)worker)->handle, request);
}
