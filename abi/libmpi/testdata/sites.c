// Makes calls whose sites a profile must tell apart: each marked line names its call, and how often a rank makes it.
#include <mpi.h>
#ifdef SHMEM
#include <shmem.h>
#endif

static volatile int depth;

static __attribute__((noinline)) void descend(int levels) {
    if (levels) descend(levels - 1);
    MPI_Barrier(MPI_COMM_WORLD); // site: MPI_Barrier 3
    depth++;
}

int main(void) {
    int rank, value = 0, *memory;
    MPI_Request request;
    MPI_Win win;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 5; i++) {
        MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);          // site: MPI_Isend 5
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: MPI_Recv 5
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                        // site: MPI_Wait 5
        MPI_Barrier(MPI_COMM_WORLD);                                                  // site: MPI_Barrier 5
    }
    descend(2);
    MPI_Win_allocate(sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_lock_all(0, win);
    MPI_Put(&value, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win); // site: MPI_Put 1
    MPI_Win_flush(1 - rank, win);                              // site: MPI_Win_flush 1
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
#ifdef SHMEM
    static long word;
    shmem_init();
    for (int i = 0; i < 4; i++) shmem_long_atomic_add(&word, 2, 1 - rank); // site: shmem_long_atomic_add 4
    shmem_barrier_all();                                                   // site: shmem_barrier_all 1
    if (shmem_long_g(&word, 1 - rank) != 8) return 1;                      // site: shmem_long_g 1
    shmem_finalize();
#endif
    MPI_Finalize(); // site: MPI_Finalize 1
    return 0;
}
