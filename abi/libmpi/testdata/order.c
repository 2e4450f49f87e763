// Makes communicators beside collectives. The arguments name the last rank's call and the
// others', or are absent for a correct program whose ranks keep one another waiting.
#include "check.h"

#include <pthread.h>
#include <unistd.h>

static void call(const char *name) {
    MPI_Comm made;
    MPI_Request request;
    int x = 0;
    if (!strcmp(name, "Dup")) MPI_Comm_dup(WORLD, &made);
    if (!strcmp(name, "Idup")) MPI_Comm_idup(WORLD, &made, &request), MPI_Wait(&request, IGNORE);
    if (!strcmp(name, "Split")) MPI_Comm_split(WORLD, 0, 0, &made);
    if (!strcmp(name, "Barrier")) MPI_Barrier(WORLD);
    if (!strcmp(name, "Allreduce")) MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, WORLD);
    if (!strcmp(name, "Bcast")) { // which ends on its root, so that only the creation stalls
        MPI_Bcast(&x, 1, MPI_INT, rank, WORLD);
        MPI_Recv(&x, 1, MPI_INT, next, 0, WORLD, IGNORE);
    }
}

// The delay outlasts a look of the late rank's monitor, which reads the queries.
static void delay(int late) {
    if (rank == late) usleep(600000);
}

static void *create_from_group(void *unused) {
    MPI_Group world, pair;
    MPI_Comm made;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){0, 1}, &pair);
    if (rank < 2) MPI_Comm_create_group(WORLD, pair, 0, &made);
    return unused;
}

static void *duplicate(void *comm) {
    MPI_Comm made;
    MPI_Comm_dup(*(MPI_Comm *)comm, &made);
    MPI_Barrier(*(MPI_Comm *)comm);
    return NULL;
}

static void in_order(void) {
    enum { PAIRS = 12 };
    MPI_Comm other, made[PAIRS];
    MPI_Request requests[2 * PAIRS];
    pthread_t threads[2];
    MPI_Comm_dup(WORLD, &other);
    pthread_create(&threads[0], NULL, duplicate, &other);
    pthread_create(&threads[1], NULL, create_from_group, NULL);
    for (int i = 0; i < PAIRS; i++) {
        if (i == 1) delay(0);
        MPI_Ibarrier(WORLD, &requests[2 * i]);
        if (i == 5) delay(1);
        MPI_Comm_idup(WORLD, &made[i], &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * PAIRS, requests, MPI_STATUSES_IGNORE);
    delay(2);
    call("Split");
    call("Barrier");
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
    start(MPI_THREAD_MULTIPLE);
    if (argc == 1) {
        in_order();
        return finish();
    }
    if (argc > 3) call("Barrier"); // sets up shared memory
    call(argv[rank == size - 1 ? 1 : 2]);
    return finish();
}
