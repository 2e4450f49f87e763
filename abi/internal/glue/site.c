//go:build libmpi

// The Fortran bindings and the layer of another ABI may stand between the program and the
// library, and none has frame pointers. Unwinding takes microseconds, so this remembers how
// far up the stack each function has found the program's return address. It unwinds again
// only if the word in that place is no address that it has found before.
#define _GNU_SOURCE
#include "site.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unwind.h>

int gomca_sites_wanted;

// The unwinder is loaded on demand, so that other jobs start without it.
static __typeof__(_Unwind_Backtrace) *unwind;
static __typeof__(_Unwind_GetIP) *address_of;
static __typeof__(_Unwind_GetCFA) *stack_of;

static void load_unwinder(void) {
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW);
    if (!library) return;
    address_of = dlsym(library, "_Unwind_GetIP");
    stack_of = dlsym(library, "_Unwind_GetCFA");
    unwind = dlsym(library, "_Unwind_Backtrace");
}

enum { ELSEWHERE, OURS, THEIRS };

static int locate(struct dl_phdr_info *object, size_t size, void *address) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || (uintptr_t)address - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz) continue;
        const char *name = basename(object->dlpi_name);
        if (!strncmp(name, "preload-", 8)) name += 8;
        return !strncmp(name, "libmpi", 6) || !strncmp(name, "libgomca", 8) ? OURS : THEIRS;
    }
    return ELSEWHERE;
}

// dladdr would also search all of the object's symbols.
static int is_ours(uintptr_t address) { return dl_iterate_phdr(locate, (void *)(address - 1)) == OURS; }

struct found {
    uintptr_t address, *stack;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *found) {
    if (is_ours(address_of(frame))) return _URC_NO_REASON;
    *(struct found *)found = (struct found){address_of(frame), (uintptr_t *)stack_of(frame)};
    return _URC_END_OF_STACK;
}

enum { BITS = 14, MAX_DISTANCE = 1024 };
static uint16_t distances[1 << BITS]; // in words, by function
static uintptr_t known[1 << BITS];    // by function and address

static unsigned hash(uintptr_t word) { return word * 0x9e3779b97f4a7c15 >> (64 - BITS); }

uintptr_t gomca_find_site(uintptr_t function) {
    uintptr_t *here = __builtin_frame_address(0), salt = function << 40;
    uint16_t *distance = &distances[hash(function)];
    uintptr_t guess = here[__atomic_load_n(distance, __ATOMIC_RELAXED)];
    if (guess && __atomic_load_n(&known[hash(guess ^ salt)], __ATOMIC_RELAXED) == (guess ^ salt)) return guess;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unwinder);
    struct found found = {0};
    if (unwind) unwind(visit, &found);
    // On amd64 the address lies just below the caller's frame, and on arm64 at the bottom of the callee's.
    for (uintptr_t *word = found.stack; found.address && --word > here;)
        if (*word == found.address) {
            if (word - here > MAX_DISTANCE) break;
            __atomic_store_n(distance, word - here, __ATOMIC_RELAXED);
            __atomic_store_n(&known[hash(found.address ^ salt)], found.address ^ salt, __ATOMIC_RELAXED);
            break;
        }
    return found.address;
}
