// Stands for a C program in the manual's commands. It uses both MPI and OpenSHMEM, so that
// a command can choose components of either, and fails if data does not arrive.
#include <mpi.h>
#include <shmem.h>

static int heard = -1;

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    shmem_init();
    int me = shmem_my_pe(), n = shmem_n_pes();
    int next = (me + 1) % n, previous = (me + n - 1) % n, received = -1;
    MPI_Sendrecv(&me, 1, MPI_INT, next, 0, &received, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    shmem_int_p(&heard, me, next);
    shmem_barrier_all();
    shmem_finalize();
    MPI_Finalize();
    return received != previous || heard != previous;
}
