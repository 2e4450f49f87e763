#include <ucp/api/ucp.h>

#include "../../../mca/device/record.h"

// The call that a record has failed in.
enum stage { IN_OPERATION, IN_CONNECT, IN_UNPACK };

// place is what a peer has published.
struct place {
	void *address, *packed_key;
	uint64_t base;
	int other_host;
};

// region is memory other than a segment. A record's "ignore" may point to one.
struct region {
	void *packed_key;
	uint64_t base;
	ucp_rkey_h *keys; // for each worker of the pool, unpacked on first use
};

struct link {
	ucp_ep_h ep;
	ucp_rkey_h key;
	ucs_status_t status; // UCS_OK until UCX gives the peer up
	struct worker *worker;
};

struct worker {
	ucp_worker_h handle;
	struct place *places;
	struct link *links;
	int shift;       // of the sender's rank in a tag
	uint64_t source; // this rank, so shifted
	int index;       // in its pool
	int broken;      // a link's status has changed
};

int ucx_load(const char *path, char *why, size_t room);
const char *ucx_status_text(ucs_status_t status);
void ucx_version(unsigned *major, unsigned *minor, unsigned *release);
ucs_status_t ucx_read_config(ucp_config_t **config);
ucs_status_t ucx_fence_by_endpoint(ucp_config_t *config);
ucs_status_t ucx_init(ucp_config_t *config, uint64_t features, int ranks, ucp_context_h *context);
char *ucx_describe(ucp_context_h context);
void ucx_cleanup(ucp_context_h context);
ucs_status_t ucx_map(ucp_context_h context, uintptr_t address, size_t length, bool on_demand, uintptr_t *key);
ucs_status_t ucx_allocate(ucp_context_h context, void *at, size_t length, uintptr_t *key);
ucs_status_t ucx_locate(uintptr_t key, void **address);
ucs_status_t ucx_will_need(ucp_context_h context, uintptr_t key, uintptr_t address, size_t length);
ucs_status_t ucx_unmap(ucp_context_h context, uintptr_t key);
ucs_status_t ucx_pack(ucp_context_h context, uintptr_t key, void **packed, size_t *length);
void ucx_release_packed(void *packed);
void ucx_destroy_key(ucp_rkey_h key);

ucs_status_t ucx_create_worker(ucp_context_h context, struct worker *w);
ucs_status_t ucx_address(struct worker *w, ucp_address_t **address, size_t *length);
void ucx_release_address(struct worker *w, ucp_address_t *address);
ucs_status_t ucx_descriptor(struct worker *w, int *fd);
ucs_status_t ucx_arm(struct worker *w);
void *ucx_disconnect(struct worker *w, int rank, bool shares_memory, ucs_status_t *status);
ucs_status_t ucx_await(struct worker *w, void *request, bool give_up);
void ucx_destroy_worker(struct worker *w, bool has_tags);

// These take addresses as numbers, which spares each call cgo's check of a pointer.
int ucx_step(uintptr_t worker, uintptr_t batch, int polls);
enum sent ucx_send(uintptr_t worker, int32_t peer, uint64_t bits, const uint8_t *data, size_t length, struct record *spare);
void ucx_cancel(uintptr_t worker, uintptr_t record);
