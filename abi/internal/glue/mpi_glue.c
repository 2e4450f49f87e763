//go:build libmpi

#include "mpi_glue.h"

#include <string.h>

#include "adapters.h"

struct gomca_facts gomca_facts;
GOMCA_THREAD_LOCAL struct gomca_error gomca_error;

void gomca_handle_later(uintptr_t handler, uintptr_t object, int code) { gomca_error = (struct gomca_error){handler, object, code}; }

int gomca_leave_to_handler(int code) {
    struct gomca_error error = gomca_error;
    gomca_error.handler = 0;
    gomca_leave();
    gomca_invoke(error.handler, (uintptr_t[6]){(uintptr_t)&error.object, (uintptr_t)&error.code});
    // As in other libraries, a handler may change the code that a failed call returns.
    return code == MPI_SUCCESS ? code : error.code;
}

int gomca_call(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
    gomca_leave();
    int code = gomca_invoke(function, (uintptr_t[]){a, b, c, d, e, f});
    gomca_thread = GOMCA_INSIDE;
    return code;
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

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

typedef struct {
    quad real, imaginary;
} complex_quad;

static complex_quad reduce_complex(MPI_Op op, complex_quad x, complex_quad y) {
    if (op == MPI_SUM) return (complex_quad){x.real + y.real, x.imaginary + y.imaginary};
    return (complex_quad){x.real * y.real - x.imaginary * y.imaginary, x.real * y.imaginary + x.imaginary * y.real};
}

static __int128 reduce_integer(MPI_Op op, __int128 x, __int128 y) {
    if (op == MPI_SUM) return (unsigned __int128)x + y;
    if (op == MPI_PROD) return (unsigned __int128)x * y;
    if (op == MPI_BAND) return x & y;
    if (op == MPI_BOR) return x | y;
    if (op == MPI_BXOR) return x ^ y;
    if (op == MPI_LAND) return x && y;
    if (op == MPI_LOR) return x || y;
    if (op == MPI_LXOR) return !x != !y;
    return (y > x) == (op == MPI_MAX) ? y : x;
}

#define EACH_REAL(type) EACH(type, op == MPI_SUM ? x + y : op == MPI_PROD ? x * y : (y > x) == (op == MPI_MAX) ? y : x)

// Go has no long double, and no number of 16 bytes.
void gomca_reduce_wide(MPI_Op op, MPI_Datatype type, char *to, const char *a, const char *b, size_t bytes) {
    if (type == MPI_LONG_DOUBLE_INT)
        EACH(located, (x.value == y.value ? y.index < x.index : (y.value > x.value) == (op == MPI_MAXLOC)) ? y : x)
    else if (type == MPI_LONG_DOUBLE)
        EACH_REAL(long double)
    else if (type == MPI_REAL16)
        EACH_REAL(quad)
    else if (type == MPI_COMPLEX32)
        EACH(complex_quad, reduce_complex(op, x, y))
    else if (type == MPI_INTEGER16 || type == MPI_LOGICAL16)
        EACH(__int128, reduce_integer(op, x, y))
    else
        EACH(long double _Complex, op == MPI_SUM ? x + y : x * y)
}
