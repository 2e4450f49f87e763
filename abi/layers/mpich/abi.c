// The variables and functions that MPICH's mpi.h refers to, beside the standard's.
#include "layer.h"

int *const unweighted __asm__("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
int *const weights_empty __asm__("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
void *const all_handles __asm__("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

// This is MPI_DUP_FN, for every kind of object.
int MPIR_Dup_fn(abi_handle object, int keyval, void *state, void *value, void *copy, int *flag) { return copy_value(value, copy, flag); }

static int layer_no_gpu(void) { return 0; }
EXPORT_AS(MPIX_Query_cuda_support, no_gpu)
EXPORT_AS(MPIX_Query_hip_support, no_gpu)
EXPORT_AS(MPIX_Query_ze_support, no_gpu)

static int layer_query_gpu(int kind, int *supported) {
    *supported = 0;
    return ABI_SUCCESS;
}
EXPORT_AS(MPIX_GPU_query_support, query_gpu)
