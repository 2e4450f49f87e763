// Stands for the manual's program with mistakes. Every rank sends before it receives,
// and then waits for the wrong tag.
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size;
    double edge = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Send(&edge, 1, MPI_DOUBLE, (rank + 1) % size, 1, MPI_COMM_WORLD);
    MPI_Recv(&edge, 1, MPI_DOUBLE, (rank + size - 1) % size, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
