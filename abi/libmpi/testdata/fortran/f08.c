#include <mpi.h>
#include <stdbool.h>

// C gets the address of a number that Fortran set, and Fortran the number of an address that C sets.
bool agrees_with_c(MPI_Fint *number, int *key, MPI_F08_status *f08_status, MPI_F08_status *ignore) {
    MPI_Comm comm = MPI_Comm_f2c(*number);
    MPI_Aint *value;
    MPI_Status status;
    int found;
    MPI_Comm_get_attr(comm, *key, &value, &found);
    MPI_Status_f082c(f08_status, &status);
    bool agrees = found && *value == 77 && status.MPI_TAG == 9 && ignore == MPI_F08_STATUS_IGNORE;
    MPI_Comm_set_attr(comm, *key, (void *)88);
    return agrees;
}
