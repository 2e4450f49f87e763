// The types of Open MPI's ABI. A predefined handle is the address of a variable. Any
// other is the core's own, with a bit set that no address has.
#pragma once

typedef uintptr_t abi_handle;

#define NO_ADDRESS ((abi_handle)1 << 62)

// The variables are found by their addresses, and never read: an argument that MPI
// ignores, such as the receive type of a gather away from its root, may hold anything.
enum { OBJECT_SLOTS = 1024, SMALLEST_OBJECT = 256, PREDEFINED_HANDLES = 0x400 };
struct object {
    void *address;
    int handle;
};
HIDDEN extern const struct object predefined_objects[];
HIDDEN extern struct object objects_by_address[OBJECT_SLOTS];
HIDDEN extern abi_handle objects_by_handle[PREDEFINED_HANDLES];

// find_object returns the slot of an address, or the empty one where it would be.
LOCAL inline struct object *find_object(abi_handle address) {
    size_t slot = address / SMALLEST_OBJECT % OBJECT_SLOTS;
    while (__builtin_expect(objects_by_address[slot].address != (void *)address, 0) && objects_by_address[slot].address)
        slot = (slot + 1) % OBJECT_SLOTS;
    return &objects_by_address[slot];
}

LOCAL int handle_in(abi_handle handle) { return handle & NO_ADDRESS ? (int)handle : find_object(handle)->handle; }
LOCAL abi_handle handle_out(unsigned handle) { return handle < PREDEFINED_HANDLES ? objects_by_handle[handle] : NO_ADDRESS | handle; }

#define HANDLE_IN(family, handle) handle_in(handle)
#define HANDLE_OUT(family, handle) handle_out(handle)

// Fortran's status is the same, in an array that is aligned only for integers.
typedef struct __attribute__((packed, aligned(4))) {
    int source, tag, error, cancelled;
    size_t bytes;
} abi_status;

LOCAL uint64_t status_bytes(const abi_status *status) { return status->bytes; }
LOCAL int status_cancelled(const abi_status *status) { return status->cancelled != 0; }

LOCAL void set_status(abi_status *status, uint64_t bytes, int cancelled) {
    status->bytes = bytes;
    status->cancelled = cancelled;
}

LOCAL int *weight_lists_in(const int *weights) {
    if (weights == (int *)ABI_UNWEIGHTED) return MPI_UNWEIGHTED;
    return weights == (int *)ABI_WEIGHTS_EMPTY ? MPI_WEIGHTS_EMPTY : (int *)weights;
}

// Every release with this ABI has the header of MPI 3.1.
LOCAL void version_out(int *version, int *subversion) { *version = 3, *subversion = 1; }
