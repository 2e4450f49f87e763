// What the generated OpenSHMEM routines in ../generated/shmem are made of. The
// structs mirror those of package cshmem, which documents them.
#pragma once

#include <string.h>

#include "../../libmpi/include/pshmem.h"
#include "gen_shmem_calls.h"

#pragma GCC visibility push(hidden)

struct osh_routine {
    char name[48];
    uint8_t size, class, op;
    bool non_blocking;
};
enum { OSH_UNSIGNED, OSH_SIGNED, OSH_REAL, OSH_COMPLEX };
enum { OSH_LOAD, OSH_SWAP, OSH_COMPARE_SWAP, OSH_ADD, OSH_AND, OSH_OR, OSH_XOR }; // spml.AtomicOp

struct osh_group {
    shmem_team_t team;
    int start, log_stride, size;
    bool active_set;
};

enum { OSH_ROUTES = 256 };
extern struct osh_direct {
    uint64_t era;
    struct osh_route {
        shmem_ctx_t context;
        size_t npes;
        const struct osh_peer {
            char *segment;
            const struct osh_watch {
                size_t end, begin;
            } *watch;
        } *pes;
        bool all_mapped;
    } routes[OSH_ROUTES];
} osh_direct;

struct osh_window {
    uintptr_t address;
    size_t length, offset;
};

#define DESCRIBE(name, ...) static const struct osh_routine R[1] __attribute__((unused)) = {{#name, __VA_ARGS__}}
#define BYTES(size) size, OSH_UNSIGNED
#define TYPE(T) \
    sizeof(T), _Generic((T)0, float _Complex: OSH_COMPLEX, double _Complex: OSH_COMPLEX, default: __real__(T)0.5 ? OSH_REAL : __real__(T)-1 < 0 ? OSH_SIGNED : OSH_UNSIGNED)
#define ALIAS(name) extern __typeof__(p##name) name __attribute__((weak, alias("p" #name)))

#define TEAM(handle) (&(struct osh_group){.team = handle})
#define ACTIVE_SET (&(struct osh_group){NULL, PE_start, logPE_stride, PE_size, true})
#define OUT(pointer, value) ((pointer) ? (void)(*(pointer) = value) : osh_RefuseNull(R))

// An atomic's word is the low bytes of 64 bits.
#define BITS(value) ({ uint64_t bits = 0; memcpy(&bits, &value, sizeof value); bits; })
#define VALUE(T, bits) (((union { uint64_t all; T low; }){bits}).low)

typedef const struct osh_routine *osh_call;

// shmem_setup.c
void osh_init(osh_call r);
int osh_my_pe(osh_call r);
int osh_n_pes(osh_call r);
_Noreturn void osh_global_exit(osh_call r, int status);

// shmem_variables.c
void *osh_find_variables(size_t *length);
int osh_share_variables(int file, size_t offset);

// shmem_direct.c
void osh_put(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, int pe);
void osh_get(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, int pe);
void osh_put_signal(osh_call r, shmem_ctx_t ctx, void *dest, const void *source, size_t count, uint64_t *word, uint64_t value, int op, int pe);
uint64_t osh_fetch(osh_call r, shmem_ctx_t ctx, const void *word, uint64_t operand, uint64_t compare, int pe);
void osh_fetch_into(osh_call r, shmem_ctx_t ctx, void *old, const void *word, uint64_t operand, uint64_t compare, int pe);
void osh_apply(osh_call r, shmem_ctx_t ctx, void *word, uint64_t operand, int pe);
uint64_t osh_wait(osh_call r, void *word, int cmp, uint64_t value);
void osh_fence(osh_call r, shmem_ctx_t ctx);
void osh_quiet(osh_call r, shmem_ctx_t ctx);

#pragma GCC visibility pop
