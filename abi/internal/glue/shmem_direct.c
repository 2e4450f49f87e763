//go:build libmpi

// A valid access to a mapped PE is a load, a store or an atomic instruction, and
// is made here. Everything else, and every error, is left to Go.

#include "shmem_glue.h"

#define INLINE static inline __attribute__((always_inline))

struct osh_direct osh_direct;

// The symmetric objects that this thread has used last.
enum { WINDOWS = 8 };
static __thread struct {
    uint64_t era;
    unsigned oldest;
    struct osh_window windows[WINDOWS];
} known __attribute__((tls_model("initial-exec")));

static __attribute__((noinline)) const struct osh_window *learn(osh_call r, const void *address, uint64_t era) {
    if (known.era != era) {
        memset(&known, 0, sizeof known);
        known.era = era;
    }
    struct osh_window *w = &known.windows[known.oldest++ % WINDOWS];
    return osh_FindWindow(r, address, w) ? w : NULL;
}

INLINE const struct osh_window *window_at(osh_call r, const void *address) {
    uint64_t era = __atomic_load_n(&osh_direct.era, __ATOMIC_ACQUIRE);
    if (known.era == era)
        for (const struct osh_window *w = known.windows; w < known.windows + WINDOWS; w++)
            if ((uintptr_t)address - w->address < w->length) return w;
    return learn(r, address, era);
}

INLINE const struct osh_route *route_of(shmem_ctx_t ctx) {
    const struct osh_route *route = &osh_direct.routes[(uintptr_t)ctx % OSH_ROUTES];
    return route->context == ctx ? route : NULL;
}

struct place {
    char *at; // NULL if the access is for Go
    const struct osh_watch *watch;
    size_t offset, length;
};

INLINE struct place find(osh_call r, shmem_ctx_t ctx, const void *address, size_t count, size_t size, int pe) {
    const struct osh_route *route = route_of(ctx);
    const struct osh_window *w;
    size_t length;
    if (!route || (size_t)pe >= route->npes || !route->pes[pe].segment || __builtin_mul_overflow(count, size, &length) || !(w = window_at(r, address)))
        return (struct place){0};
    size_t inside = (uintptr_t)address - w->address, offset = w->offset + inside;
    if (length > w->length - inside) return (struct place){0};
    return (struct place){route->pes[pe].segment + offset, route->pes[pe].watch, offset, length};
}

INLINE struct place find_word(osh_call r, shmem_ctx_t ctx, const void *word, size_t size, int pe) {
    return (uintptr_t)word & (size - 1) ? (struct place){0} : find(r, ctx, word, 1, size, pe);
}

INLINE void stored(osh_call r, shmem_ctx_t ctx, int pe, struct place p) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__atomic_load_n(&p.watch->end, __ATOMIC_ACQUIRE) > p.offset && __atomic_load_n(&p.watch->begin, __ATOMIC_RELAXED) < p.offset + p.length)
        osh_Stored(r, ctx, pe, p.offset, p.length);
}

// Beyond this a call into Go costs nothing in proportion, and Go copies faster.
enum { LONGEST = 1 << 20 };

// A word moves in one piece, since a PE may be waiting for it.
INLINE void copy(void *to, const void *from, size_t length) {
    if (length == 8)
        memmove(to, from, 8);
    else if (length == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, length);
}

void osh_put(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, int pe) {
    struct place p = find(r, ctx, dest, count, r->size, pe);
    if (!p.at || !source || p.length > LONGEST) return osh_Put(r, ctx, dest, source, count, pe);
    copy(p.at, source, p.length);
    stored(r, ctx, pe, p);
}

void osh_get(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, int pe) {
    struct place p = find(r, ctx, source, count, r->size, pe);
    if (!p.at || !dest || p.length > LONGEST) return osh_Get(r, ctx, dest, source, count, pe);
    copy(dest, p.at, p.length);
}

#define UPDATE(T)                                                                              \
    switch (op) {                                                                              \
    case OSH_LOAD: return __atomic_load_n((T *)at, __ATOMIC_SEQ_CST);                          \
    case OSH_SWAP: return __atomic_exchange_n((T *)at, operand, __ATOMIC_SEQ_CST);             \
    case OSH_COMPARE_SWAP: return __sync_val_compare_and_swap((T *)at, (T)compare, operand);   \
    case OSH_ADD: return __atomic_fetch_add((T *)at, operand, __ATOMIC_SEQ_CST);               \
    case OSH_AND: return __atomic_fetch_and((T *)at, operand, __ATOMIC_SEQ_CST);               \
    case OSH_OR: return __atomic_fetch_or((T *)at, operand, __ATOMIC_SEQ_CST);                 \
    default: return __atomic_fetch_xor((T *)at, operand, __ATOMIC_SEQ_CST);                    \
    }

INLINE uint64_t update(void *at, size_t size, int op, uint64_t operand, uint64_t compare) {
    if (size == 4) UPDATE(uint32_t)
    UPDATE(uint64_t)
}

uint64_t osh_fetch(osh_call r, shmem_ctx_t ctx, const void *word, uint64_t operand, uint64_t compare, int pe) {
    struct place p = find_word(r, ctx, word, r->size, pe);
    if (!p.at) return osh_Fetch(r, ctx, word, operand, compare, pe);
    uint64_t old = update(p.at, p.length, r->op, operand, compare);
    if (r->op != OSH_LOAD) stored(r, ctx, pe, p);
    return old;
}

void osh_fetch_into(osh_call r, shmem_ctx_t ctx, void *old, const void *word, uint64_t operand, uint64_t compare, int pe) {
    if (!old || !find_word(r, ctx, word, r->size, pe).at) return osh_FetchInto(r, ctx, old, word, operand, compare, pe);
    uint64_t value = osh_fetch(r, ctx, word, operand, compare, pe);
    copy(old, &value, r->size);
}

void osh_apply(osh_call r, shmem_ctx_t ctx, void *word, uint64_t operand, int pe) {
    struct place p = find_word(r, ctx, word, r->size, pe);
    if (!p.at) return osh_Apply(r, ctx, word, operand, pe);
    update(p.at, p.length, r->op, operand, 0);
    stored(r, ctx, pe, p);
}

void osh_put_signal(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, uint64_t *word, uint64_t value, int op, int pe) {
    struct place signal = find_word(r, ctx, word, sizeof *word, pe);
    if (!signal.at || (op != SHMEM_SIGNAL_SET && op != SHMEM_SIGNAL_ADD)) return osh_PutSignal(r, ctx, dest, source, count, word, value, op, pe);
    if (count) osh_put(r, ctx, dest, source, count, pe);
    update(signal.at, sizeof *word, op, value, 0);
    stored(r, ctx, pe, signal);
}

// Most waits end within a few looks, if every PE can store here.
enum { QUICK_LOOKS = 512 };

uint64_t osh_wait(osh_call r, void *word, int cmp, uint64_t value) {
    struct place p = find_word(r, SHMEM_CTX_DEFAULT, word, r->size, osh_my_pe(r));
    if (p.at && cmp > 0 && cmp < (SHMEM_CMP_LT | SHMEM_CMP_EQ | SHMEM_CMP_GT)) {
        // At the top of a word, with the sign flipped, every type orders as unsigned.
        uint64_t spare = 64 - 8 * r->size, sign = (uint64_t)(r->class == OSH_SIGNED) << 63, want = value << spare ^ sign;
        for (int looks = route_of(SHMEM_CTX_DEFAULT)->all_mapped ? QUICK_LOOKS : 1; looks > 0; looks--) {
            uint64_t found = r->size == 2 ? __atomic_load_n((uint16_t *)word, __ATOMIC_ACQUIRE) : update(word, r->size, OSH_LOAD, 0, 0), have = found << spare ^ sign;
            if (cmp & (have < want ? SHMEM_CMP_LT : have > want ? SHMEM_CMP_GT : SHMEM_CMP_EQ)) return found;
        }
    }
    return osh_WaitWord(r, word, cmp, value);
}

void osh_fence(osh_call r, shmem_ctx_t ctx) {
    const struct osh_route *route = route_of(ctx);
    if (!route || !route->all_mapped) return osh_Fence(r, ctx);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

void osh_quiet(osh_call r, shmem_ctx_t ctx) {
    const struct osh_route *route = route_of(ctx);
    if (!route || !route->all_mapped) return osh_Quiet(r, ctx);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
