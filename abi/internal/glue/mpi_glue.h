// What the generated MPI functions in ../generated/mpi are made of.
#pragma once

#include <stddef.h>
#include <time.h>

#include "../../libmpi/include/mpi.h"
#include "guest.h"
#include "site.h"

// Go keeps these up to date, so that the cheapest calls need not enter it.
// They are cabi.Facts.
enum { GOMCA_PLACES = 1 << 15 };
extern struct gomca_facts {
    _Bool (*direct_entry)(intptr_t call, intptr_t *arguments);
    int initialized, finalized;
    MPI_Request sent_request;
    uint8_t plain_sizes[256];
    struct gomca_place {
        MPI_Comm comm;
        int rank, size;
    } places[GOMCA_PLACES];
    uint64_t flushable[64];
} gomca_facts;

static inline const struct gomca_place *gomca_place(MPI_Comm comm) {
    const struct gomca_place *place = &gomca_facts.places[(uintptr_t)comm % GOMCA_PLACES];
    return comm && place->comm == comm ? place : NULL;
}

// gomca_flush flushes a rank of a window, if that takes no more than the processor's fence.
static inline int gomca_flush(int rank, MPI_Win win) {
    uint64_t entry = __atomic_load_n(&gomca_facts.flushable[(uintptr_t)win % 64], __ATOMIC_RELAXED);
    if (entry >> 32 != (uintptr_t)win || (uint32_t)rank >= (uint32_t)entry) return 0;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return 1;
}

// gomca_plain_size is 0 unless the type is predefined and has no padding.
static inline int gomca_plain_size(MPI_Datatype type) {
    uintptr_t i = (uintptr_t)type - (uintptr_t)MPI_DATATYPE_NULL;
    return i < sizeof gomca_facts.plain_sizes ? gomca_facts.plain_sizes[i] : 0;
}

// gomca_end_sent ends a wait for a send that ended at once, if nobody wants its status.
static inline int gomca_end_sent(MPI_Request *request, MPI_Status *status) {
    if (!request || status || !*request || *request != gomca_facts.sent_request) return 0;
    *request = MPI_REQUEST_NULL;
    return 1;
}

static inline double gomca_seconds(int (*ask)(clockid_t, struct timespec *)) {
    struct timespec t;
    ask(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

// The program's error handler runs after Go has returned, so that it can throw or jump.
extern GOMCA_THREAD_LOCAL struct gomca_error {
    uintptr_t handler, object;
    int code;
} gomca_error;
void gomca_handle_later(uintptr_t handler, uintptr_t object, int code);
int gomca_leave_to_handler(int code);

int gomcaEnter(int call, uintptr_t arguments, uintptr_t site);

static inline int enter(int call, intptr_t *arguments) {
    gomca_enter();
    int code = gomcaEnter(call, (uintptr_t)arguments, gomca_site(call));
    if (__builtin_expect(gomca_error.handler, 0)) return gomca_leave_to_handler(code);
    gomca_leave();
    return code;
}

// try_direct enters Go without cgo, if it may, and reports whether the call has succeeded.
// A thread is outside only once it has been in by cgo, which the direct entry needs.
static inline int try_direct(int call, intptr_t *arguments) {
    _Bool (*entry)(intptr_t, intptr_t *) = __atomic_load_n(&gomca_facts.direct_entry, __ATOMIC_ACQUIRE);
    if (!entry || gomca_thread != GOMCA_OUTSIDE) return 0;
    gomca_thread = GOMCA_INSIDE;
    int done = entry(call, arguments);
    gomca_leave();
    return done;
}

// enter_short is enter for a function whose row has a Try.
static inline int enter_short(int call, intptr_t *arguments) {
    return __builtin_expect(try_direct(call, arguments), 1) ? MPI_SUCCESS : enter(call, arguments);
}

// The layer of another ABI takes the standard's names for itself, and calls gomca_mpi_NAME.
#define ALIAS(name) ALIASES(MPI_##name, gomca_mpi_##name)
#define ALIAS_EXTENSION(name) ALIASES(MPIX_##name, gomca_mpi_##name)
#define ALIASES(public, own) \
    extern __typeof__(P##public) public __attribute__((weak, alias("P" #public))), own __attribute__((alias("P" #public)))

int gomca_call(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f);
void gomca_reduce_wide(MPI_Op op, MPI_Datatype type, char *to, const char *a, const char *b, size_t bytes);
