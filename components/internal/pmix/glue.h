#include <pmix.h>

int glue_load(const char *path, char *why, size_t room);
const char *glue_status_text(pmix_status_t status);

// glue_init connects to the server. If that is ever lost, a byte is written to lost_fd.
pmix_status_t glue_init(int lost_fd, pmix_rank_t *rank);
pmix_status_t glue_finalize(void);
pmix_status_t glue_abort(int status, const char *message);

pmix_status_t glue_put(const char *key, void *bytes, size_t size);
pmix_status_t glue_fence(void);
// glue_get_bytes gives memory that the caller frees.
pmix_status_t glue_get_bytes(pmix_rank_t rank, const char *key, pmix_byte_object_t *bytes);
pmix_status_t glue_get_number(pmix_rank_t rank, const char *key, uint32_t *number);
