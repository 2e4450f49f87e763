//go:build libmpi

#include "mpi_glue.h"

#include <string.h>

struct gomca_facts gomca_facts;

// Every callback of MPI takes at most six integers or pointers, which amd64 and
// arm64 pass in the same registers whatever their types.
int gomca_call(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
    return ((int (*)(uintptr_t, ...))function)(a, b, c, d, e, f);
}

typedef struct __attribute__((packed)) {
    long double value;
    int index;
} located;

#define EACH(type, result)                                    \
    for (size_t i = 0; i < bytes; i += sizeof(type)) {        \
        type x, y;                                            \
        memcpy(&x, a + i, sizeof x), memcpy(&y, b + i, sizeof y); \
        x = result;                                           \
        memcpy(to + i, &x, sizeof x);                         \
    }

// Go has no long double.
void gomca_reduce_long_double(MPI_Op op, MPI_Datatype type, char *to, const char *a, const char *b, size_t bytes) {
    if (type == MPI_LONG_DOUBLE_INT)
        EACH(located, (x.value == y.value ? y.index < x.index : (y.value > x.value) == (op == MPI_MAXLOC)) ? y : x)
    else if (type != MPI_LONG_DOUBLE)
        EACH(long double _Complex, op == MPI_SUM ? x + y : x * y)
    else
        EACH(long double, op == MPI_SUM ? x + y : op == MPI_PROD ? x * y : (y > x) == (op == MPI_MAX) ? y : x)
}
