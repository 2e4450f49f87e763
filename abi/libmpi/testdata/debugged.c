// A correct program, unless it is told to plant errors for a memory checker.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT = 10, LONG = 1 << 20 };

__attribute__((noinline)) int partner_of(int rank) { return 1 - rank; }

static int pass(void *out, void *in, int count, MPI_Datatype type, int partner) {
    return MPI_Sendrecv(out, count, type, partner, 0, in, count, type, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, sum, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int partner = partner_of(rank);

    // Memory that only MPI has written must count as initialised.
    char *ones = memset(malloc(LONG), 1, LONG);
    for (int round = 0; round < 3; round++) {
        char *got = malloc(LONG);
        pass(ones, got, LONG, MPI_CHAR, partner);
        if (got[0] != 1 || got[LONG - 1] != 1) wrong++;
        free(got);
    }
    int *few = malloc(SHORT * sizeof *few);
    MPI_Win window;
    MPI_Win_create(few, SHORT * sizeof *few, sizeof *few, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, partner, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    if (few[0] != partner) wrong++;
    MPI_Allreduce(&wrong, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    if (argc > 1 && rank == 0) ((volatile int *)few)[SHORT] = 1;
    if (argc > 1 && rank == 0) MPI_Send(ones, SHORT + 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    if (argc > 1 && rank == 1) MPI_Recv(few, SHORT + 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    free(few);
    free(ones);
    if (rank == 0) printf("%d wrong\n", sum);
    return MPI_Finalize();
}
