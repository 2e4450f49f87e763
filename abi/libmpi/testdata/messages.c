// Point-to-point calls, requests and datatypes.
#include "check.h"

#include <limits.h>

static int profiled;

int MPI_Ssend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    profiled++;
    return PMPI_Ssend(buf, count, type, dest, tag, comm);
}

static void modes(void) {
    static char room[4096];
    int got[3], bytes;
    void *back;
    MPI_Request r[4] = {[3] = MPI_REQUEST_NULL};
    MPI_Status s[4];
    MPI_Buffer_attach(room, sizeof room);
    for (int i = 0; i < 3; i++) MPI_Irecv_c(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &r[i]);
    MPI_Send(&rank, 1, MPI_INT, next, 0, WORLD);
    MPI_Bsend(&rank, 1, MPI_INT, next, 1, WORLD);
    MPI_Ssend(&rank, 1, MPI_INT, next, 2, WORLD);
    MPI_Waitall(4, r, s);
    for (int i = 0; i < 3; i++)
        CHECK(got[i] == previous && s[i].MPI_SOURCE == previous && s[i].MPI_TAG == i && count_of(&s[i], MPI_INT) == 1 && r[i] == MPI_REQUEST_NULL);
    CHECK(s[3].MPI_TAG == MPI_ANY_TAG && count_of(&s[0], MPI_DOUBLE) == MPI_UNDEFINED && profiled == 1);
    MPI_Buffer_detach(&back, &bytes);
    CHECK(back == room && bytes == sizeof room);
    MPI_Recv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, s);
    CHECK(s->MPI_SOURCE == MPI_PROC_NULL && s->MPI_TAG == MPI_ANY_TAG);
    MPI_Barrier(WORLD);
}

static void persistent_and_probes(void) {
    int out = 0, in, index, flag;
    MPI_Request r[2];
    MPI_Status s;
    MPI_Message m;
    MPI_Send_init(&out, 1, MPI_INT, next, 3, WORLD, &r[0]);
    MPI_Recv_init(&in, 1, MPI_INT, previous, 3, WORLD, &r[1]);
    for (out = 0; out < 3; out++) {
        MPI_Startall(2, r);
        for (int i = 0; i < 3; i++) MPI_Waitany(2, r, &index, IGNORE);
        CHECK(index == MPI_UNDEFINED && in == out && r[0] != MPI_REQUEST_NULL);
    }
    MPI_Start(&r[1]);
    MPI_Cancel(&r[1]);
    MPI_Wait(&r[1], &s);
    MPI_Test_cancelled(&s, &flag);
    CHECK(flag);
    MPI_Request_free(&r[0]), MPI_Request_free(&r[1]);

    MPI_Isend(&rank, 1, MPI_INT, next, 4, WORLD, r);
    MPI_Mprobe(previous, 4, WORLD, &m, &s);
    MPI_Iprobe(previous, 4, WORLD, &flag, IGNORE);
    MPI_Mrecv(&in, 1, MPI_INT, &m, IGNORE);
    MPI_Wait(r, IGNORE);
    CHECK(!flag && in == previous && m == MPI_MESSAGE_NULL && count_of(&s, MPI_BYTE) == sizeof in);
}

static int query(void *calls, MPI_Status *s) { return ++*(int *)calls, MPI_Status_set_elements(s, MPI_INT, 5); }
static int release(void *calls) { return *(int *)calls += 10, MPI_SUCCESS; }
static int withdraw(void *calls, int complete) { return *(int *)calls += complete ? 1000 : 100, MPI_SUCCESS; }

static void generalized(void) {
    int calls = 0, flag;
    MPI_Request r, copy;
    MPI_Status s;
    MPI_Grequest_start(query, release, withdraw, &calls, &r);
    MPI_Test(&r, &flag, &s);
    MPI_Cancel(&r);
    MPI_Grequest_complete(r);
    MPI_Wait(&r, &s);
    CHECK(!flag && calls == 111 && count_of(&s, MPI_INT) == 5);
    MPI_Grequest_start(query, release, withdraw, &calls, &r);
    copy = r;
    MPI_Request_free(&r);
    CHECK(calls == 111);
    MPI_Grequest_complete(copy);
    CHECK(calls == 121);
}

static void datatypes(void) {
    enum { N = 300 };
    double (*grid)[N];
    MPI_Datatype column, scattered, sparse, part;
    MPI_Alloc_mem(N * sizeof *grid, MPI_INFO_NULL, &grid);
    for (int i = 0; i < N; i++) grid[i][1] = rank + i;
    MPI_Type_vector_c(N, 1, N, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Sendrecv(&grid[0][1], 1, column, next, 5, &grid[0][2], 1, column, previous, 5, WORLD, IGNORE);
    for (int i = 0; i < N; i++) CHECK(grid[i][2] == previous + i);
    MPI_Count counts[3];
    MPI_Type_get_contents_c(column, 0, 0, 3, 1, NULL, NULL, counts, &part);
    CHECK(counts[0] == N && counts[1] == 1 && part == MPI_DOUBLE);

    int on_stack = rank; // with the heap, by absolute addresses
    MPI_Aint at[2];
    MPI_Get_address(&on_stack, &at[0]), MPI_Get_address(&grid[0][1], &at[1]);
    MPI_Type_create_struct(2, (int[]){1, 1}, at, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Sendrecv_replace(MPI_BOTTOM, 1, scattered, next, 6, previous, 6, WORLD, IGNORE);
    CHECK(on_stack == previous && grid[0][1] == previous);
    MPI_Free_mem(grid);

    int packed[2], position = 0; // an empty block may lie anywhere
    MPI_Type_create_hindexed(2, (int[]){0, 2}, (MPI_Aint[]){LONG_MAX, 4}, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    MPI_Pack((int[]){1, 2, 3}, 1, sparse, packed, sizeof packed, &position, WORLD);
    CHECK(position == 8 && packed[0] == 2 && packed[1] == 3);
    MPI_Type_free(&column), MPI_Type_free(&scattered), MPI_Type_free(&sparse);
}

static void external32(void) {
    unsigned char bytes[20];
    MPI_Aint position = 0;
    long whole = -2;
    long double real = 1.5;
    MPI_Pack_external("external32", &whole, 1, MPI_LONG, bytes, 20, &position);
    MPI_Pack_external("external32", &real, 1, MPI_LONG_DOUBLE, bytes, 20, &position);
    CHECK(position == 20 && !memcmp(bytes, "\xff\xff\xff\xfe\x3f\xff\x80\0", 8));
    whole = real = position = 0;
    MPI_Unpack_external("external32", bytes, 20, &position, &whole, 1, MPI_LONG);
    MPI_Unpack_external("external32", bytes, 20, &position, &real, 1, MPI_LONG_DOUBLE);
    CHECK(whole == -2 && real == 1.5);
}

int main(void) {
    start(MPI_THREAD_SINGLE);
    modes(), persistent_and_probes(), generalized(), datatypes(), external32();
    return finish();
}
