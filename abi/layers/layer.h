// A layer is the library of another MPI's ABI. Each of its functions translates the
// arguments to the standard ABI's, and calls the core, libmpi_abi.so.1.
//
// The names of mpi.h are the core's here. The other ABI's constants begin with ABI_,
// and its types with abi_. A function named *_in translates towards the core.
#pragma once

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../internal/glue/adapters.h"
#include "../libmpi/include/mpi-ext.h"

#define LOCAL __attribute__((unused)) static
#define HIDDEN __attribute__((visibility("hidden")))

// TABLE defines a mapping of numbers. The generator picks a size at which no two share a slot.
#define TABLE(name, size, ...)                                           \
    LOCAL int name(int x) {                                              \
        static const struct { int from, to; } slots[size] = {__VA_ARGS__}; \
        unsigned slot = (unsigned)x % size;                              \
        return slots[slot].from == x ? slots[slot].to : x;               \
    }

#include "constants.h" // generated for this ABI
#include "abi.h"       // written for it
#include "translate.h"

// CORE declares a function of the core, by the name that no layer or profiler replaces.
#define CORE(name) extern __typeof__(PMPI_##name) gomca_mpi_##name
#define CORE_EXTENSION(name) extern __typeof__(PMPIX_##name) gomca_mpi_##name

// EXPORT gives layer_NAME its two names. In C they are taken, by the declarations of mpi.h.
#define EXPORT(name) EXPORT_AS(MPI_##name, name)
#define EXPORT_EXTENSION(name) EXPORT_AS(MPIX_##name, name)
#define EXPORT_AS(symbol, name)                                                                              \
    extern __typeof__(layer_##name) strong_##symbol __asm__("P" #symbol) __attribute__((alias("layer_" #name))); \
    extern __typeof__(layer_##name) weak_##symbol __asm__(#symbol) __attribute__((weak, alias("layer_" #name)));

#define CONVERSIONS(Kind, family)                                                                                \
    static int layer_##Kind##_c2f(family##_type handle) { return family##_to_int((intptr_t)family##_in(handle)); } \
    static family##_type layer_##Kind##_f2c(int number) { return family##_out((void *)(intptr_t)family##_from_int(number)); } \
    EXPORT(Kind##_c2f) EXPORT(Kind##_f2c) EXPORT_AS(MPI_##Kind##_toint, Kind##_c2f) EXPORT_AS(MPI_##Kind##_fromint, Kind##_f2c)

// ADAPT gives the core a callback of the program, which the adapter of that type will call.
#define ADAPT(type, function)                   \
    ({                                          \
        HIDDEN extern gomca_adapter adapt_##type; \
        (void *)gomca_adapt(adapt_##type, (uintptr_t)function); \
    })

enum direction { INCOMING, OUTGOING };

// These are in layer.c.
HIDDEN int is_root(MPI_Comm comm, int root);
HIDDEN void spawn_errors_out(int commands, const int *maxprocs, int *codes);
HIDDEN int count_peers(MPI_Comm comm);
HIDDEN int count_neighbors(MPI_Comm comm, enum direction direction);
HIDDEN void attribute_out(int keyval, void *value);
HIDDEN void contents_out(MPI_Datatype type, int *integers);
HIDDEN int struct_with_markers(int count, const int *lengths, const MPI_Aint *places, const MPI_Datatype *types, MPI_Datatype *result);

// These are in refusals.c.
HIDDEN void check_libraries(void);
HIDDEN int refuse_extension(const char *name, abi_handle comm);
HIDDEN _Noreturn void refuse_private(const char *name);

// copy_value is what MPI_DUP_FN does.
LOCAL int copy_value(void *value, void *copy, int *flag) {
    *(void **)copy = value;
    *flag = 1;
    return ABI_SUCCESS;
}
