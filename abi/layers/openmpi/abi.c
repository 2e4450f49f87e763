// The variables and functions that Open MPI's mpi.h refers to, beside the standard's.
#include "layer.h"

struct object objects_by_address[OBJECT_SLOTS];
abi_handle objects_by_handle[PREDEFINED_HANDLES];

// The addresses are known only once the loader has given the executable its copies.
__attribute__((constructor)) static void index_objects(void) {
    for (int handle = 0; handle < PREDEFINED_HANDLES; handle++) objects_by_handle[handle] = NO_ADDRESS | handle;
    for (const struct object *object = predefined_objects; object->address; object++) {
        *find_object((abi_handle)object->address) = *object;
        if (objects_by_handle[object->handle] & NO_ADDRESS) objects_by_handle[object->handle] = (abi_handle)object->address;
    }
}

#define ATTRIBUTE_FUNCTIONS(prefix)                                                                                          \
    int prefix##DUP_FN(abi_handle object, int keyval, void *state, void *value, void *copy, int *flag) {                     \
        return copy_value(value, copy, flag);                                                                                \
    }                                                                                                                        \
    int prefix##NULL_COPY_FN(abi_handle object, int keyval, void *state, void *value, void *copy, int *flag) {               \
        *flag = 0;                                                                                                           \
        return ABI_SUCCESS;                                                                                                  \
    }                                                                                                                        \
    int prefix##NULL_DELETE_FN(abi_handle object, int keyval, void *value, void *state) { return ABI_SUCCESS; }

ATTRIBUTE_FUNCTIONS(OMPI_C_MPI_)
ATTRIBUTE_FUNCTIONS(OMPI_C_MPI_COMM_)
ATTRIBUTE_FUNCTIONS(OMPI_C_MPI_TYPE_)
ATTRIBUTE_FUNCTIONS(OMPI_C_MPI_WIN_)

static int layer_no_gpu(void) { return 0; }
EXPORT_AS(MPIX_Query_cuda_support, no_gpu)
EXPORT_AS(MPIX_Query_rocm_support, no_gpu)

// Open MPI 4's mpicxx links libmpi_cxx into every program, and that does not load without these.
int ompi_errcode_intern_lastused;
_Alignas(32) char ompi_errcodes_intern[256], ompi_registered_datareps[256];
