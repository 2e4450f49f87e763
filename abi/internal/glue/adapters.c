//go:build libmpi

#include "adapters.h"

#include "guest.h"

// An adapted callback is its function's address, with the adapter's number in the top byte.
enum { NUMBER_SHIFT = 56, ADAPTERS = 256 };
static gomca_adapter *adapters[ADAPTERS];

uintptr_t gomca_adapt(gomca_adapter *adapter, uintptr_t function) {
    if (!function || function >> NUMBER_SHIFT) return function;
    for (uintptr_t number = 1; number < ADAPTERS; number++) {
        gomca_adapter *found = __atomic_load_n(&adapters[number], __ATOMIC_ACQUIRE);
        if (!found) __atomic_compare_exchange_n(&adapters[number], &found, adapter, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        if (!found || found == adapter) return number << NUMBER_SHIFT | function;
    }
    gomca_quit(1, "the libraries have too many kinds of callback");
}

// Every callback of MPI takes at most six integers or pointers, which amd64 and
// arm64 pass in the same registers whatever their types.
int gomca_invoke(uintptr_t callback, const uintptr_t *a) {
    uintptr_t number = callback >> NUMBER_SHIFT;
    if (number) return adapters[number](callback ^ number << NUMBER_SHIFT, a);
    return ((int (*)(uintptr_t, ...))callback)(a[0], a[1], a[2], a[3], a[4], a[5]);
}
