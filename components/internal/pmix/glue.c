//go:build pmix

#include "glue.h"

#include <errno.h>
#include <unistd.h>

#include "../clib/clib.h"

// The header's macros are avoided: from release to release they call other functions of the library.
#define FUNCTIONS(X) \
	X(PMIx_Error_string) X(PMIx_Init) X(PMIx_Finalize) X(PMIx_Abort) X(PMIx_Register_event_handler) \
	X(PMIx_Put) X(PMIx_Commit) X(PMIx_Fence) X(PMIx_Get)
#define POINTER(name) __typeof__(name) *name;
#define NAME(name) #name,

static struct { FUNCTIONS(POINTER) } lib;
static pmix_proc_t self;
static int lost;

int glue_load(const char *path, char *why, size_t room) {
	static const char *const names[] = {FUNCTIONS(NAME) NULL};
	static const char *const defaults[] = {NULL};
	return load_library(path, defaults, names, (void **)&lib, why, room);
}

const char *glue_status_text(pmix_status_t status) { return lib.PMIx_Error_string(status); }

static void on_lost(size_t id, pmix_status_t status, const pmix_proc_t *source, pmix_info_t info[], size_t ninfo,
                    pmix_info_t results[], size_t nresults, pmix_event_notification_cbfunc_fn_t done, void *data) {
	while (write(lost, "", 1) < 0 && errno == EINTR) {
	}
	if (done)
		done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

pmix_status_t glue_init(int lost_fd, pmix_rank_t *rank) {
	static pmix_status_t events[] = {PMIX_ERR_LOST_CONNECTION};
	pmix_status_t status = lib.PMIx_Init(&self, NULL, 0);
	if (status != PMIX_SUCCESS)
		return status;
	*rank = self.rank;
	lost = lost_fd;
	// Without a callback this waits, and returns the handler's number or an error.
	status = lib.PMIx_Register_event_handler(events, 1, NULL, 0, on_lost, NULL, NULL);
	return status < 0 ? status : PMIX_SUCCESS;
}

pmix_status_t glue_finalize(void) { return lib.PMIx_Finalize(NULL, 0); }

pmix_status_t glue_abort(int status, const char *message) { return lib.PMIx_Abort(status, message, NULL, 0); }

pmix_status_t glue_put(const char *key, void *bytes, size_t size) {
	pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes, size}};
	pmix_status_t status = lib.PMIx_Put(PMIX_GLOBAL, key, &value);
	return status == PMIX_SUCCESS ? lib.PMIx_Commit() : status;
}

pmix_status_t glue_fence(void) {
	pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
	return lib.PMIx_Fence(NULL, 0, &collect, 1);
}

static pmix_status_t get(pmix_rank_t rank, const char *key, pmix_data_type_t type, pmix_value_t *copy) {
	pmix_proc_t owner = self;
	owner.rank = rank;
	pmix_value_t *value;
	pmix_status_t status = lib.PMIx_Get(&owner, key, NULL, 0, &value);
	if (status != PMIX_SUCCESS)
		return status;
	*copy = *value;
	free(value);
	return copy->type == type ? PMIX_SUCCESS : PMIX_ERR_TYPE_MISMATCH;
}

pmix_status_t glue_get_bytes(pmix_rank_t rank, const char *key, pmix_byte_object_t *bytes) {
	pmix_value_t value = {0};
	pmix_status_t status = get(rank, key, PMIX_BYTE_OBJECT, &value);
	*bytes = value.data.bo;
	return status;
}

pmix_status_t glue_get_number(pmix_rank_t rank, const char *key, uint32_t *number) {
	pmix_value_t value = {0};
	pmix_status_t status = get(rank, key, PMIX_UINT32, &value);
	*number = value.data.uint32;
	return status;
}
