// What the ABIs of MPICH and Open MPI have in common. In each, a Fortran status is
// C's structure, and Fortran's numeric constants are C's.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset, MPI_Count;
typedef void MPI_Status;

#define HANDLES_ARE_NUMBERS false
#define CONVERT_BY_CALL(name, type)                                     \
    type PMPI_##name##_f2c(int);                                        \
    int PMPI_##name##_c2f(type);                                        \
    static inline type name##_f2c(int n) { return PMPI_##name##_f2c(n); } \
    static inline int name##_c2f(type handle) { return PMPI_##name##_c2f(handle); }

static inline bool is_f08_status_ignore(const void *status) { return false; }
