#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include "../../../mca/device/record.h"

// What a step returns, beside 0. Each sets the endpoint's code.
enum { BROKEN_QUEUE = 1, FAILED_INJECT };

// A message's immediate data is, from the lowest bit, its sender's rank, these flags and a value.
// The value is the low byte of its mark or, if that is 0, its length: not every provider
// reports that of a truncated message.
enum { HIGH_MARK = 1, LOW_MARK = 2, FLAG_BITS = 2 };

struct endpoint {
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_ep *ep;
	fi_addr_t *addresses; // by rank
	uint64_t rank;
	int rank_bits;
	uint64_t max_value; // of what else the immediate data has room for
	size_t inject_size;
	int failure; // what every step returns from now on
	int code;
	char words[256]; // the provider's, on the latest failure in the queue
};

int ofi_load(const char *path, char *why, size_t room);
uint32_t ofi_version(void);
const char *ofi_error_text(int code);
int ofi_getinfo(struct fi_info **list);
void ofi_freeinfo(struct fi_info *list);
int ofi_open_fabric(struct endpoint *e, struct fi_info *info);
int ofi_open_endpoint(struct endpoint *e, struct fi_info *info);
int ofi_bind_addresses(struct endpoint *e);
int ofi_open_queue(struct endpoint *e, bool wakes, int *descriptor);
int ofi_try_wait(struct endpoint *e);

// These take addresses as numbers, which spares each call cgo's check of a pointer.
int ofi_step(uintptr_t endpoint, uintptr_t batch, int polls);
enum sent ofi_send(uintptr_t endpoint, int32_t peer, uint64_t bits, const uint8_t *data, size_t length, struct record *spare);
int ofi_cancel(uintptr_t endpoint, uintptr_t record);
