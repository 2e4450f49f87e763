// A provider that libfabric loads in the place of the one that STRICT_PROFILE names. It makes
// that one's demands, ends the process that breaks one, and leaves the messages to tcp.
// With STRICT_COUNT set it says how many regions it has registered.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <rdma/providers/fi_prov.h>

enum waiting { HAS_DESCRIPTOR, REFUSES_QUEUE, REFUSES_GETWAIT };
enum monitor { OPTIONAL, UNLESS_LOCAL, REQUIRED };

// The longest messages are a thousandth of the real ones, so that the tests pass them.
static const struct profile {
	const char *name;
	uint64_t mode;
	int mr_mode;     // demanded
	bool mr_local;   // taken if it is offered, and then demanded
	bool registers;  // each transfer anew, without FI_MR_LOCAL
	size_t longest, data_size, inject_size;
	int tag_bits;
	enum waiting waiting;
	enum monitor monitor;
} profiles[] = {
	{"efa", 0, FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY, true, false, SIZE_MAX, 4, 32, 64, REFUSES_QUEUE, UNLESS_LOCAL},
	{"cxi", 0, FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT, false, false, (4 << 20) - 1, 8, 192, 48, HAS_DESCRIPTOR, OPTIONAL},
	{"opx", FI_ASYNC_IOV | FI_CONTEXT2, 0, false, false, SIZE_MAX, 4, 16, 64, REFUSES_GETWAIT, REQUIRED},
	{"verbs", 0, FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY, true, true, 1 << 20, 8, 64, 64, HAS_DESCRIPTOR, OPTIONAL},
}, *profile;

#define DEMAND(met, what) ((met) || (fprintf(stderr, "strict %s: %s\n", profile->name, what), _exit(99), 0))
// PATCH gives an object a copy of a table of its methods, and keeps the real ones.
#define PATCH(table, real) ({ static __typeof__(real) copy; real = copy = *(table); (table) = &copy; })

static struct fi_info *tcp;
static bool local; // FI_MR_LOCAL is in force
static int endpoints, regions, bound_regions, registrations;
static struct fi_ops real_domain_fid, real_ep_fid, real_cq_fid;
static struct fi_ops_fabric real_fabric;
static struct fi_ops_domain real_domain;
static struct fi_ops_mr real_mr;
static struct fi_ops_tagged real_tagged;

struct region {
	struct fid_mr fid;
	const char *start;
	size_t length;
	uint64_t access;
	bool bound, enabled;
	int pin[2]; // a pipe that holds the first page, as a card holds them all
};

enum { SAMPLE = 16 };

// What the card would send is in the pages that were there at the registration.
static bool is_stale(struct region *r) {
	char held[SAMPLE];
	int copy[2];
	DEMAND(pipe2(copy, O_CLOEXEC) == 0 && tee(r->pin[0], copy[1], SAMPLE, 0) == SAMPLE && read(copy[0], held, SAMPLE) == SAMPLE, "cannot read a held page");
	close(copy[0]);
	close(copy[1]);
	return memcmp(held, r->start, SAMPLE);
}

static void check_data(const char *data, size_t length, struct region *r, uint64_t access, void *context) {
	DEMAND(length <= profile->longest, "a buffer is longer than max_msg_size");
	DEMAND(r || !length || !profile->registers || local, "a buffer would be registered for one transfer");
	DEMAND(r || !length || !local, "a buffer has no descriptor, under FI_MR_LOCAL");
	if (profile->mode & FI_CONTEXT2)
		memset(context, 0xa5, sizeof(struct fi_context2));
	if (!r || !length)
		return;
	DEMAND(r->start <= data && data + length <= r->start + r->length && r->access & access, "a descriptor does not cover its buffer");
	DEMAND(r->enabled, "a region is not enabled");
	DEMAND(access != FI_SEND || data != r->start || length < SAMPLE || !is_stale(r), "a region has lost its pages");
}

static uint64_t carried(uint64_t tag, uint64_t data) {
	DEMAND(profile->tag_bits == 64 || !(tag >> profile->tag_bits), "a tag is too wide");
	DEMAND(profile->data_size == 8 || !(data >> 32), "the immediate data is too wide");
	return data;
}

static ssize_t send_data(struct fid_ep *ep, const void *buffer, size_t length, void *region, uint64_t data, fi_addr_t to, uint64_t tag, void *context) {
	check_data(buffer, length, region, FI_SEND, context);
	return real_tagged.senddata(ep, buffer, length, NULL, carried(tag, data), to, tag, context);
}

static ssize_t inject_data(struct fid_ep *ep, const void *buffer, size_t length, uint64_t data, fi_addr_t to, uint64_t tag) {
	DEMAND(length <= profile->inject_size, "a message is longer than inject_size");
	return real_tagged.injectdata(ep, buffer, length, carried(tag, data), to, tag);
}

static ssize_t receive(struct fid_ep *ep, void *buffer, size_t length, void *region, fi_addr_t from, uint64_t tag, uint64_t ignore, void *context) {
	check_data(buffer, length, region, FI_RECV, context);
	return real_tagged.recv(ep, buffer, length, NULL, from, tag, ignore, context);
}

static ssize_t receive_message(struct fid_ep *ep, const struct fi_msg_tagged *message, uint64_t flags) {
	struct fi_context2 unused; // tcp keeps a claimed message in the real one
	if (message->iov_count)
		check_data(message->msg_iov->iov_base, message->msg_iov->iov_len, *message->desc, FI_RECV, &unused);
	struct fi_msg_tagged plain = *message;
	plain.desc = NULL;
	return real_tagged.recvmsg(ep, &plain, flags);
}

static int close_region(struct fid *fid) {
	struct region *r = (struct region *)fid;
	regions--;
	bound_regions -= r->bound;
	close(r->pin[0]);
	close(r->pin[1]);
	free(r);
	return 0;
}

static int bind_region(struct fid *fid, struct fid *ep, uint64_t flags) {
	DEMAND(profile->mr_mode & FI_MR_ENDPOINT, "a region is bound without FI_MR_ENDPOINT");
	((struct region *)fid)->bound = true;
	bound_regions++;
	return 0;
}

static int enable_region(struct fid *fid, int command, void *argument) {
	struct region *r = (struct region *)fid;
	r->enabled = r->bound && command == FI_ENABLE;
	return r->enabled ? 0 : -FI_EINVAL;
}

static int open_region(struct fid *domain, const void *start, size_t length, uint64_t access, uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **made, void *context) {
	static struct fi_ops ops = {sizeof ops, close_region, bind_region, enable_region};
	struct region *r = malloc(sizeof *r);
	*r = (struct region){{{FI_CLASS_MR, context, &ops}, r}, start, length, access, false, !(profile->mr_mode & FI_MR_ENDPOINT)};
	__atomic_fetch_or((char *)start, 0, __ATOMIC_RELAXED); // so that the page is no shared one of zeros
	__atomic_fetch_or((char *)start + SAMPLE - 1, 0, __ATOMIC_RELAXED);
	DEMAND(pipe2(r->pin, O_CLOEXEC) == 0 && vmsplice(r->pin[1], &(struct iovec){(void *)start, SAMPLE}, 1, 0) == SAMPLE, "cannot hold a page");
	regions++;
	registrations++;
	*made = &r->fid;
	return 0;
}

static int close_endpoint(struct fid *ep) {
	if (bound_regions)
		return -FI_EBUSY;
	endpoints--;
	return real_ep_fid.close(ep);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **made, void *context) {
	int code = real_domain.endpoint(domain, tcp, made, context);
	if (code)
		return code;
	endpoints++;
	PATCH((*made)->fid.ops, real_ep_fid)->close = close_endpoint;
	PATCH((*made)->tagged, real_tagged)->senddata = send_data;
	(*made)->tagged->injectdata = inject_data;
	(*made)->tagged->recv = receive;
	(*made)->tagged->recvmsg = receive_message;
	return 0;
}

static int refuse_control(struct fid *cq, int command, void *argument) { return -FI_ENOSYS; }

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **made, void *context) {
	if (attr->wait_obj == FI_WAIT_FD && profile->waiting == REFUSES_QUEUE)
		return -FI_ENOSYS;
	int code = real_domain.cq_open(domain, attr, made, context);
	if (!code && profile->waiting == REFUSES_GETWAIT)
		PATCH((*made)->fid.ops, real_cq_fid)->control = refuse_control;
	return code;
}

static int close_domain(struct fid *domain) {
	if (getenv("STRICT_COUNT"))
		fprintf(stderr, "strict: %d registrations\n", registrations);
	return regions || endpoints ? -FI_EBUSY : real_domain_fid.close(domain);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **made, void *context) {
	const char *monitor = getenv("FI_MR_CACHE_MONITOR");
	local = info->domain_attr->mr_mode & FI_MR_LOCAL;
	if (monitor && !strcmp(monitor, "disabled") && (profile->monitor == REQUIRED || (profile->monitor == UNLESS_LOCAL && !local)))
		return -FI_ENOSYS;
	int code = real_fabric.domain(fabric, tcp, made, context);
	if (code)
		return code;
	PATCH((*made)->fid.ops, real_domain_fid)->close = close_domain;
	PATCH((*made)->mr, real_mr)->reg = open_region;
	PATCH((*made)->ops, real_domain)->endpoint = open_endpoint;
	(*made)->ops->cq_open = open_queue;
	return 0;
}

static int open_fabric(struct fi_fabric_attr *attr, struct fid_fabric **made, void *context) {
	int code = fi_fabric(tcp->fabric_attr, made, context);
	if (!code)
		PATCH((*made)->ops, real_fabric)->domain = open_domain;
	return code;
}

static struct fi_info *offer(const struct fi_info *hints, int card) {
	struct fi_info *info = fi_dupinfo(tcp);
	free(info->fabric_attr->prov_name);
	free(info->domain_attr->name);
	info->fabric_attr->prov_name = NULL; // libfabric fills it in
	DEMAND(asprintf(&info->domain_attr->name, "%s%d", profile->name, card) > 0, "out of memory");
	info->mode |= profile->mode;
	info->domain_attr->mr_mode = profile->mr_mode | (profile->mr_local ? hints->domain_attr->mr_mode & FI_MR_LOCAL : 0);
	info->domain_attr->cq_data_size = profile->data_size;
	info->ep_attr->max_msg_size = profile->longest;
	info->ep_attr->mem_tag_format = 0xaaaaaaaaaaaaaaaa >> (64 - profile->tag_bits);
	info->tx_attr->inject_size = profile->inject_size;
	return info;
}

static int get_info(uint32_t version, const char *node, const char *service, uint64_t flags, const struct fi_info *hints, struct fi_info **list) {
	if (!hints || !hints->ep_attr || hints->ep_attr->type != FI_EP_RDM || profile->mode & ~hints->mode || profile->mr_mode & ~hints->domain_attr->mr_mode)
		return -FI_ENODATA;
	struct fi_info *plain = fi_dupinfo(hints);
	plain->fabric_attr->prov_name = strdup("tcp");
	plain->domain_attr->mr_mode &= ~FI_MR_LOCAL;
	int code = tcp ? 0 : fi_getinfo(version, NULL, NULL, 0, plain, &tcp);
	fi_freeinfo(plain);
	if (code)
		return code;
	*list = offer(hints, 0);
	(*list)->next = offer(hints, 1);
	return 0;
}

FI_EXT_INI {
	// Of two providers with one name, libfabric keeps the newer.
	static struct fi_provider provider = {FI_VERSION(9999, 0), FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), .getinfo = get_info, .fabric = open_fabric};
	for (size_t i = 0; i < sizeof profiles / sizeof *profiles; i++)
		if (!strcmp(profiles[i].name, getenv("STRICT_PROFILE")))
			profile = &profiles[i];
	provider.name = profile->name;
	return &provider;
}
