#include "saboteur.h"

#include <ucp/api/ucp.h>

#define FAILURE UCS_ERR_IO_ERROR

// STATUS wraps a call that opens (1), closes (-1) or does neither (0).
#define STATUS(name, change, params, args)                       \
	ucs_status_t name params {                                   \
		if (OWN_CALL)                                            \
			return REAL(name) args;                              \
		if (doomed(#name) && change >= 0)                        \
			return FAILURE;                                      \
		ucs_status_t status = REAL(name) args;                   \
		if (change && status == UCS_OK)                          \
			count(change);                                       \
		return doomed(#name) ? FAILURE : status;                 \
	}
#define REQUEST(name, params, args) \
	ucs_status_ptr_t name params { return doomed(#name) && !OWN_CALL ? UCS_STATUS_PTR(FAILURE) : REAL(name) args; }
#define RELEASE(name, params, args) \
	void name params {              \
		if (!OWN_CALL)              \
			count(-1);              \
		REAL(name) args;            \
	}

typedef const ucp_request_param_t *param;

STATUS(ucp_config_read, 1, (const char *a, const char *b, ucp_config_t **c), (a, b, c))
RELEASE(ucp_config_release, (ucp_config_t *a), (a))
STATUS(ucp_init_version, 1, (unsigned a, unsigned b, const ucp_params_t *c, const ucp_config_t *d, ucp_context_h *e), (a, b, c, d, e))
RELEASE(ucp_cleanup, (ucp_context_h a), (a))
STATUS(ucp_worker_create, 1, (ucp_context_h a, const ucp_worker_params_t *b, ucp_worker_h *c), (a, b, c))
RELEASE(ucp_worker_destroy, (ucp_worker_h a), (a))
STATUS(ucp_worker_get_address, 1, (ucp_worker_h a, ucp_address_t **b, size_t *c), (a, b, c))
RELEASE(ucp_worker_release_address, (ucp_worker_h a, ucp_address_t *b), (a, b))
STATUS(ucp_worker_get_efd, 0, (ucp_worker_h a, int *b), (a, b))
STATUS(ucp_worker_arm, 0, (ucp_worker_h a), (a))
STATUS(ucp_mem_map, 1, (ucp_context_h a, const ucp_mem_map_params_t *b, ucp_mem_h *c), (a, b, c))
STATUS(ucp_mem_unmap, -1, (ucp_context_h a, ucp_mem_h b), (a, b))
STATUS(ucp_rkey_pack, 1, (ucp_context_h a, ucp_mem_h b, void **c, size_t *d), (a, b, c, d))
RELEASE(ucp_rkey_buffer_release, (void *a), (a))
STATUS(ucp_ep_rkey_unpack, 1, (ucp_ep_h a, const void *b, ucp_rkey_h *c), (a, b, c))
RELEASE(ucp_rkey_destroy, (ucp_rkey_h a), (a))
STATUS(ucp_ep_create, 1, (ucp_worker_h a, const ucp_ep_params_t *b, ucp_ep_h *c), (a, b, c))
REQUEST(ucp_tag_send_nbx, (ucp_ep_h a, const void *b, size_t c, ucp_tag_t d, param e), (a, b, c, d, e))
REQUEST(ucp_tag_recv_nbx, (ucp_worker_h a, void *b, size_t c, ucp_tag_t d, ucp_tag_t e, param f), (a, b, c, d, e, f))
REQUEST(ucp_put_nbx, (ucp_ep_h a, const void *b, size_t c, uint64_t d, ucp_rkey_h e, param f), (a, b, c, d, e, f))
REQUEST(ucp_get_nbx, (ucp_ep_h a, void *b, size_t c, uint64_t d, ucp_rkey_h e, param f), (a, b, c, d, e, f))
REQUEST(ucp_atomic_op_nbx, (ucp_ep_h a, ucp_atomic_op_t b, const void *c, size_t d, uint64_t e, ucp_rkey_h f, param g), (a, b, c, d, e, f, g))
REQUEST(ucp_worker_flush_nbx, (ucp_worker_h a, param b), (a, b))

ucs_status_ptr_t ucp_ep_close_nbx(ucp_ep_h ep, param p) {
	if (OWN_CALL)
		return REAL(ucp_ep_close_nbx)(ep, p);
	count(-1);
	return doomed("ucp_ep_close_nbx") ? UCS_STATUS_PTR(FAILURE) : REAL(ucp_ep_close_nbx)(ep, p);
}
