// What the test programs share.
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: rank %d: %s\n", __FILE__, __LINE__, rank, #condition), exit(1)))

static int rank, size, next, previous;

static inline void start(int level) {
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK(provided == level);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
}

static inline int finish(void) {
    MPI_Finalize();
    if (rank == 0) puts("ok");
    return 0;
}

static inline int count_of(MPI_Status *status, MPI_Datatype type) {
    int count;
    MPI_Get_count(status, type, &count);
    return count;
}
