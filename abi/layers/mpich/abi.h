// The types of MPICH's ABI. A handle that is not predefined is the core's own.
#pragma once

typedef int abi_handle;

#define HANDLE_IN(family, handle) family##_from_int(handle)
#define HANDLE_OUT(family, handle) family##_to_int(handle)

typedef struct {
    uint32_t low_bytes, high_bytes_and_cancelled; // the lowest bit says that it was cancelled
    int source, tag, error;
} abi_status;

LOCAL uint64_t status_bytes(const abi_status *status) { return (uint64_t)(status->high_bytes_and_cancelled >> 1) << 32 | status->low_bytes; }
LOCAL int status_cancelled(const abi_status *status) { return status->high_bytes_and_cancelled & 1; }

LOCAL void set_status(abi_status *status, uint64_t bytes, int cancelled) {
    status->low_bytes = bytes;
    status->high_bytes_and_cancelled = bytes >> 32 << 1 | (cancelled != 0);
}

// Programs read MPI_UNWEIGHTED and MPI_WEIGHTS_EMPTY from variables, which hold the core's values.
LOCAL int *weight_lists_in(const int *weights) { return (int *)weights; }

// The ABI spans releases of several versions of MPI, so the core's version stands.
LOCAL void version_out(int *version, int *subversion) {}
