// An error handler that throws.
#include <cstdio>
#include <mpi.h>

static void handler(MPI_Comm *, int *code, ...) { throw *code; }

int main() {
    MPI_Errhandler h;
    int caught = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(handler, &h);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, h);
    for (int i = 0; i < 4; i++) try {
        i % 2 ? MPI_Send(&i, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) : MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_RANK);
    } catch (int code) {
        caught += code == MPI_ERR_RANK;
    }
    std::printf("%d\n", caught);
    return MPI_Finalize();
}
