// Sums the ranks with MPI and with OpenSHMEM, and says which glibc it runs on.
#include <gnu/libc-version.h>
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

static int shared_sum;

int main(int argc, char **argv) {
    int rank, sum;
    MPI_Init(&argc, &argv);
    shmem_init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    shmem_int_atomic_add(&shared_sum, rank, 0);
    shmem_barrier_all();
    if (rank == 0) printf("glibc %s: MPI sums to %d, and OpenSHMEM to %d\n", gnu_get_libc_version(), sum, shared_sum);
    shmem_finalize();
    return MPI_Finalize();
}
