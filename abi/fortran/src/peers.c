// What programs that were built for MPICH or Open MPI take from its Fortran library, besides MPI's procedures.
#include "arguments.h"

extern void *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;

__attribute__((constructor)) static void show_common_blocks_to_c(void) {
    MPI_F_STATUS_IGNORE = F_STATUS_IGNORE;
    MPI_F_STATUSES_IGNORE = F_STATUSES_IGNORE;
}

static int same(int *a, int *b) { return *a == *b; }
static int differ(int *a, int *b) { return *a != *b; }

#define DEFINE_SIZE(n) \
    static void size_##n(void *x, int *size, int *ierror) { *size = n, *ierror = 0; }
DEFINE_SIZE(1) DEFINE_SIZE(2) DEFINE_SIZE(4) DEFINE_SIZE(8) DEFINE_SIZE(16)

#define EACH_HANDLE(X) X(comm) X(datatype) X(errhandler) X(file) X(group) X(info) X(message) X(op) X(request) X(session) X(win)

#ifdef ABI_mpich

#define OPERATORS(handle)                          \
    NAME(__mpi_constants_MOD_##handle##eq, same); \
    NAME(__mpi_constants_MOD_##handle##neq, differ);
#define SIZEOF(type, n)                                   \
    NAME(__mpi_sizeofs_MOD_mpi_sizeof_##type, size_##n); \
    NAME(__mpi_sizeofs_MOD_mpi_sizeof_##type##v, size_##n);
SIZEOF(ch1, 1) SIZEOF(l4, 4) SIZEOF(i1, 1) SIZEOF(i2, 2) SIZEOF(i4, 4) SIZEOF(i8, 8)
SIZEOF(r4, 4) SIZEOF(r8, 8) SIZEOF(cx8, 8) SIZEOF(cx16, 16)

// Libraries call this so that MPICH finds its common blocks.
EXPORT void mpirinitf_(void) {}

#else

#define OPERATORS(handle)                                  \
    NAME(__mpi_types_MOD_ompi_##handle##_op_eq, same); \
    NAME(__mpi_types_MOD_ompi_##handle##_op_ne, differ);
#define OF_RANK(type, n, rank)                      \
    NAME(mpi_sizeof_##type##_##rank##_, size_##n); \
    NAME(pmpi_sizeof_##type##_##rank##_, size_##n);
#define SIZEOF(t, n)                                                                                                    \
    OF_RANK(t, n, scalar) OF_RANK(t, n, r1) OF_RANK(t, n, r2) OF_RANK(t, n, r3) OF_RANK(t, n, r4) OF_RANK(t, n, r5)     \
    OF_RANK(t, n, r6) OF_RANK(t, n, r7) OF_RANK(t, n, r8) OF_RANK(t, n, r9) OF_RANK(t, n, r10) OF_RANK(t, n, r11)       \
    OF_RANK(t, n, r12) OF_RANK(t, n, r13) OF_RANK(t, n, r14) OF_RANK(t, n, r15)
DEFINE_SIZE(32)
SIZEOF(character, 1) SIZEOF(logical, 4) SIZEOF(int8, 1) SIZEOF(int16, 2) SIZEOF(int32, 4) SIZEOF(int64, 8)
SIZEOF(real32, 4) SIZEOF(real64, 8) SIZEOF(real128, 16) SIZEOF(complex32, 8) SIZEOF(complex64, 16) SIZEOF(complex128, 32)

#endif

EACH_HANDLE(OPERATORS)
