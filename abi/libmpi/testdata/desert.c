// Rank 0 waits for the others, who finalize, in the way that the argument says.
#include <mpi.h>
#include <shmem.h>
#include <string.h>

static int word;

int main(int argc, char **argv) {
    int rank;
    MPI_Request request;
    if (strcmp(argv[1], "word") == 0) {
        shmem_init();
        if (shmem_my_pe() == 0) shmem_int_wait_until(&word, SHMEM_CMP_NE, 0);
        shmem_finalize();
        return 0;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && strcmp(argv[1], "barrier") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (rank == 0 && strcmp(argv[1], "recv") == 0) {
        MPI_Recv(&word, 1, MPI_INT, 1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 0) {
        MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &request);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    return MPI_Finalize();
}
