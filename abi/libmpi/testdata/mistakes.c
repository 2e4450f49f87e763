// Makes the mistake that its argument names, on 2 ranks. A comment marks each line that --check must name for it.
#include <mpi.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, other, data[8];
static MPI_Request request, second;

struct particle {
    int id;
    double mass;
};

static MPI_Datatype particle_type(MPI_Datatype mass) {
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct particle, mass)}, (MPI_Datatype[]){MPI_INT, mass}, &type);
    MPI_Type_commit(&type);
    return type;
}

static void types(void) {
    struct particle two[2] = {{0}};
    if (rank == 0) MPI_Send(two, 2, particle_type(MPI_DOUBLE), 1, 0, WORLD); // types
    if (rank == 1) MPI_Recv(two, 2, particle_type(MPI_LONG), 0, 0, WORLD, IGNORE); // types
}

static void unreceived(void) {
    if (rank == 1) return;
    MPI_Isend(data, 1, MPI_INT, 1, 0, WORLD, &request); // unreceived
    MPI_Request_free(&request);
}

static void detach(void) {
    static char room[1000];
    void *back;
    if (rank == 1) return;
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(data, 1, MPI_INT, 1, 0, WORLD);
    MPI_Buffer_detach(&back, data); // detach
}

static void forgotten(void) {
    if (rank == 0) MPI_Isend(data, 1, MPI_INT, 1, 0, WORLD, &request); // forgotten
    if (rank == 1) MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void changed(void) {
    if (rank == 1) MPI_Recv(data, 8, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank == 0) MPI_Isend(data, 8, MPI_INT, 1, 0, WORLD, &request); // changed
    MPI_Barrier(WORLD);
    data[7]++;
    if (rank == 0) MPI_Waitall(1, &request, MPI_STATUSES_IGNORE); // changed
}

static void shared(void) {
    if (rank == 1) pause();
    MPI_Irecv(data, 4, MPI_INT, 1, 0, WORLD, &request); // shared
    MPI_Irecv(data + 3, 4, MPI_INT, 1, 1, WORLD, &second); // shared
}

static void *racer(void *unused) {
    MPI_Barrier(WORLD); // race
    return unused;
}

static void race(void) {
    pthread_t thread;
    if (rank == 1) pause();
    pthread_create(&thread, NULL, racer, NULL);
    MPI_Bcast(data, 1, MPI_INT, 0, WORLD); // race
}

static void exchange(void) {
    MPI_Send(data, 1, MPI_INT, other, 0, WORLD); // exchange
    MPI_Recv(data, 1, MPI_INT, other, 0, WORLD, IGNORE);
}

static void any(void) {
    MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request); // any
    MPI_Wait(&request, IGNORE); // any
}

static void fence(void) {
    MPI_Win window;
    MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, WORLD, &window);
    if (rank == 0) MPI_Win_fence(0, window); // fence
    if (rank == 1) MPI_Barrier(WORLD); // fence
}

static void *late_sender(void *unused) {
    usleep(150000);
    MPI_Send(data + 1, 1, MPI_INT, other, 0, WORLD);
    return unused;
}

static void correct(void) {
    struct particle two[2] = {{0}}, got[3];
    MPI_Datatype pair, type = particle_type(MPI_DOUBLE);
    MPI_Type_contiguous(3, type, &pair);
    MPI_Type_commit(&pair);
    MPI_Sendrecv(two, 2, type, other, 0, got, 1, pair, other, 0, WORLD, IGNORE);
    MPI_Sendrecv(two, 1, MPI_INT32_T, other, 0, got, 1, type, other, 0, WORLD, IGNORE);
    MPI_Sendrecv(data, 1, MPI_2INT, other, 0, got, 2, MPI_INT, other, 0, WORLD, IGNORE);
    MPI_Sendrecv(two, 1, type, other, 0, got, sizeof got, MPI_PACKED, other, 0, WORLD, IGNORE);
    MPI_Sendrecv_replace(data, 8, MPI_INT, other, 0, other, 0, WORLD, IGNORE);
    pthread_t thread;
    pthread_create(&thread, NULL, late_sender, NULL);
    MPI_Recv(data, 1, MPI_INT, other, 0, WORLD, IGNORE);
    pthread_join(thread, NULL);
}

#define PROGRAM(name) if (!strcmp(argv[argc - 1], #name)) name()

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &rank);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    PROGRAM(types);
    PROGRAM(unreceived);
    PROGRAM(detach);
    PROGRAM(forgotten);
    PROGRAM(changed);
    PROGRAM(shared);
    PROGRAM(race);
    PROGRAM(exchange);
    PROGRAM(any);
    PROGRAM(fence);
    PROGRAM(correct);
    return MPI_Finalize();
}
