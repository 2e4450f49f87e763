// The procedures of our modules that C's interface lacks.
#include "sections.h"

static void size_of(struct array *x, int *size, int *ierror) {
    *size = x->element_bytes;
    set_error(ierror, MPI_SUCCESS);
}
NAME(mpi_sizeof_f08ts_, size_of);
NAME(pmpi_sizeof_f08ts_, size_of);

static void copy_status(MPI_Status *from, MPI_Status *to, int *ierror) { set_error(ierror, gomca_copy_status(from, to)); }
NAME(mpi_status_f2f08_f08_, copy_status);
NAME(pmpi_status_f2f08_f08_, copy_status);
NAME(mpi_status_f082f_f08_, copy_status);
NAME(pmpi_status_f082f_f08_, copy_status);
