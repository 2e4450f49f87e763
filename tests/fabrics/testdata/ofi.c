#include "saboteur.h"

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

// PATCH gives an object a copy of a table of its methods, and keeps the real ones.
#define PATCH(table, real) ({ real = *(table); (table) = memcpy(malloc(sizeof real), &real, sizeof real); })
#define WRAP(type, name, real, params, args) \
	static type name params { return doomed(#name) ? -FI_EIO : real args; }

static struct fi_ops real_fid[64]; // by class
static struct fi_ops_fabric real_fabric;
static struct fi_ops_domain real_domain;
static struct fi_ops_mr real_mr;
static struct fi_ops_av real_av;
static struct fi_ops_cq real_cq;
static struct fi_ops_ep real_ep;
static struct fi_ops_cm real_cm;
static struct fi_ops_tagged real_tagged;

static int close_object(struct fid *fid) {
	static const char *const names[64] = {
		[FI_CLASS_FABRIC] = "close_fabric", [FI_CLASS_DOMAIN] = "close_domain", [FI_CLASS_EP] = "close_ep",
		[FI_CLASS_AV] = "close_av",         [FI_CLASS_CQ] = "close_cq",         [FI_CLASS_MR] = "close_mr",
	};
	size_t class = fid->fclass;
	int code = real_fid[class].close(fid);
	if (!code)
		count(-1);
	return doomed(names[class]) ? -FI_EIO : code;
}

static void track(struct fid *fid) {
	PATCH(fid->ops, real_fid[fid->fclass])->close = close_object;
	count(1);
}

// OPEN wraps a call that makes *made, and runs the rest on success.
#define OPEN(name, real, params, args, ...) \
	static int name params {                \
		if (doomed(#name))                  \
			return -FI_EIO;                 \
		int code = real args;               \
		if (!code) {                        \
			track(&(*made)->fid);           \
			__VA_ARGS__;                    \
		}                                   \
		return code;                        \
	}

static int bind_ep(struct fid *ep, struct fid *object, uint64_t flags) {
	return object->fclass == FI_CLASS_CQ && doomed("bind_ep") ? -FI_EIO : real_fid[FI_CLASS_EP].bind(ep, object, flags);
}

WRAP(int, enable, real_fid[FI_CLASS_EP].control, (struct fid *a, int b, void *c), (a, b, c))
WRAP(int, getname, real_cm.getname, (fid_t a, void *b, size_t *c), (a, b, c))
WRAP(ssize_t, cancel, real_ep.cancel, (fid_t a, void *b), (a, b))
WRAP(ssize_t, recv_tagged, real_tagged.recv, (struct fid_ep *a, void *b, size_t c, void *d, fi_addr_t e, uint64_t f, uint64_t g, void *h), (a, b, c, d, e, f, g, h))
WRAP(ssize_t, peek, real_tagged.recvmsg, (struct fid_ep *a, const struct fi_msg_tagged *b, uint64_t c), (a, b, c))
WRAP(int, av_insert, real_av.insert, (struct fid_av *a, const void *b, size_t c, fi_addr_t *d, uint64_t e, void *f), (a, b, c, d, e, f))
WRAP(ssize_t, cq_read, real_cq.read, (struct fid_cq *a, void *b, size_t c), (a, b, c))
WRAP(ssize_t, send_tagged, doomed("try_again") ? -FI_EAGAIN : real_tagged.senddata,
     (struct fid_ep *a, const void *b, size_t c, void *d, uint64_t e, fi_addr_t f, uint64_t g, void *h), (a, b, c, d, e, f, g, h))

OPEN(open_ep, real_domain.endpoint, (struct fid_domain *a, struct fi_info *b, struct fid_ep **made, void *c), (a, b, made, c), {
	struct fid_ep *ep = *made;
	ep->fid.ops->bind = bind_ep;
	ep->fid.ops->control = enable;
	PATCH(ep->cm, real_cm)->getname = getname;
	PATCH(ep->ops, real_ep)->cancel = cancel;
	PATCH(ep->tagged, real_tagged)->recv = recv_tagged;
	ep->tagged->recvmsg = peek;
	ep->tagged->senddata = send_tagged;
})
OPEN(open_av, real_domain.av_open, (struct fid_domain *a, struct fi_av_attr *b, struct fid_av **made, void *c), (a, b, made, c),
     PATCH((*made)->ops, real_av)->insert = av_insert)
OPEN(open_cq, real_domain.cq_open, (struct fid_domain *a, struct fi_cq_attr *b, struct fid_cq **made, void *c), (a, b, made, c),
     PATCH((*made)->ops, real_cq)->read = cq_read)
OPEN(open_mr, real_mr.reg, (struct fid *a, const void *b, size_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, struct fid_mr **made, void *h),
     (a, b, c, d, e, f, g, made, h))
OPEN(open_domain, real_fabric.domain, (struct fid_fabric *a, struct fi_info *b, struct fid_domain **made, void *c), (a, b, made, c), {
	struct fid_domain *domain = *made;
	PATCH(domain->ops, real_domain)->endpoint = open_ep;
	domain->ops->av_open = open_av;
	domain->ops->cq_open = open_cq;
	PATCH(domain->mr, real_mr)->reg = open_mr;
})
OPEN(open_fabric, REAL(fi_fabric), (struct fi_fabric_attr *a, struct fid_fabric **made, void *b), (a, made, b),
     PATCH((*made)->ops, real_fabric)->domain = open_domain)

int fi_fabric(struct fi_fabric_attr *a, struct fid_fabric **b, void *c) { return OWN_CALL ? REAL(fi_fabric)(a, b, c) : open_fabric(a, b, c); }

int fi_getinfo(uint32_t a, const char *b, const char *c, uint64_t d, const struct fi_info *e, struct fi_info **f) {
	return doomed("getinfo") ? -FI_EIO : REAL(fi_getinfo)(a, b, c, d, e, f);
}
