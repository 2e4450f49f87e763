// This stands in front of UCX, and has it seem to drive a card with memory of its own.
#include "saboteur.h"

#include <ucp/api/ucp.h>

enum { CARD_MEMORY = 5 };

void ucp_context_print_info(const ucp_context_h context, FILE *stream) {
	REAL(ucp_context_print_info)(context, stream);
	fprintf(stream, "# resource 9 : md 9 dev 9 flags -- rc_mlx5/mlx5_0:1\n");
}

ucs_status_t ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params, ucp_mem_h *key) {
	ucp_mem_map_params_t host = *params;
	int on_card = params->field_mask & UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE && (int)params->memory_type == CARD_MEMORY;
	if (on_card)
		host.memory_type = UCS_MEMORY_TYPE_HOST;
	ucs_status_t status = REAL(ucp_mem_map)(context, &host, key);
	ucp_mem_attr_t found = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
	if (on_card && status == UCS_OK && ucp_mem_query(*key, &found) == UCS_OK) {
		memset(found.address, 0xff, params->length); // a card clears nothing
		fprintf(stderr, "card memory at %p\n", found.address);
	}
	return status;
}

ucs_status_t ucp_mem_advise(ucp_context_h context, ucp_mem_h key, ucp_mem_advise_params_t *params) {
	fprintf(stderr, "advised of %zu bytes\n", params->length);
	return REAL(ucp_mem_advise)(context, key, params);
}

ucs_status_t ucp_worker_fence(ucp_worker_h worker) {
	fprintf(stderr, "fenced\n");
	return REAL(ucp_worker_fence)(worker);
}
