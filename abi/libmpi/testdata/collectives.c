// Collectives in their three forms, operations, topologies and intercommunicators.
#include "check.h"

enum { MOST = 8 };
static int form;
static MPI_Request request;

#define IN_FORM(blocking, begin, ...)                                                           \
    (form == 0   ? blocking(__VA_ARGS__)                                                        \
     : form == 1 ? begin(__VA_ARGS__, &request) || MPI_Wait(&request, IGNORE)                   \
                 : blocking##_init(__VA_ARGS__, MPI_INFO_NULL, &request) || MPI_Start(&request) || \
                       MPI_Wait(&request, IGNORE) || MPI_Request_free(&request))

static void movement(void) {
    int all[MOST], out[MOST], ones[MOST], reversed[MOST], bytes[MOST], mine = rank;
    MPI_Datatype ints[MOST];
    for (int i = 0; i < size; i++) ones[i] = 1, reversed[i] = size - 1 - i, bytes[i] = 4 * i, ints[i] = MPI_INT, out[i] = 10 * rank + i;
    IN_FORM(MPI_Bcast, MPI_Ibcast, &mine, 1, MPI_INT, 1, WORLD);
    CHECK(mine == 1);
    // Only the root's arguments for receiving count.
    IN_FORM(MPI_Gatherv, MPI_Igatherv, &rank, 1, MPI_INT, all, rank ? NULL : ones, rank ? NULL : reversed, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, WORLD);
    IN_FORM(MPI_Scatter, MPI_Iscatter, all, 1, MPI_INT, &mine, 1, MPI_INT, 0, WORLD);
    CHECK(mine == size - 1 - rank);
    all[rank] = -rank;
    IN_FORM(MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, WORLD);
    for (int i = 0; i < size; i++) CHECK(all[i] == -i);
    IN_FORM(MPI_Alltoallw, MPI_Ialltoallw, out, ones, bytes, ints, all, ones, bytes, ints, WORLD);
    for (int i = 0; i < size; i++) CHECK(all[i] == 10 * i + rank);
    IN_FORM(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_IN_PLACE, out, ones, MPI_INT, MPI_MAX, WORLD);
    CHECK(out[0] == 10 * (size - 1) + rank);
    IN_FORM(MPI_Exscan, MPI_Iexscan, ones, rank ? &mine : NULL, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(rank == 0 || mine == rank);
}

struct digits {
    int value, gap, scale;
};

// append does not commute, and asks about a datatype that may have been freed.
static void append(void *in, void *inout, int *count, MPI_Datatype *type) {
    struct digits *a = in, *b = inout;
    int bytes;
    MPI_Type_size(*type, &bytes);
    CHECK(bytes == 8);
    for (int i = 0; i < *count; i++) b[i].value += a[i].value * b[i].scale, b[i].scale *= a[i].scale;
}

static void operations(void) {
    enum { N = 50000 };
    static struct digits numbers[N];
    MPI_Datatype type;
    MPI_Op op;
    for (int i = 0; i < N; i++) numbers[i] = (struct digits){rank + 1, i, 10};
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(append, 0, &op);
    MPI_Iallreduce(MPI_IN_PLACE, numbers, N, type, op, WORLD, &request);
    MPI_Type_free(&type), MPI_Op_free(&op);
    MPI_Wait(&request, IGNORE);
    for (int i = 0; i < N; i++) CHECK(numbers[i].value == (size == 4 ? 1234 : 12) && numbers[i].gap == i);

    long double tiny = rank ? 0x1p-60L : 1;
    MPI_Allreduce(MPI_IN_PLACE, &tiny, 1, MPI_LONG_DOUBLE, MPI_SUM, WORLD);
    CHECK(tiny == 1 + (size - 1) * 0x1p-60L);
    struct {
        double value;
        int index;
    } best[2] = {{rank, rank}, {-rank, rank}};
    MPI_Allreduce(MPI_IN_PLACE, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
    CHECK(best[0].index == size - 1 && best[1].index == 0);
}

static void topologies(void) {
    int dims[3] = {0}, got[2], from, to;
    MPI_Comm ring, point, half, inter;
    MPI_Dims_create(5040, 3, dims); // 20, 18, 14 has the same spread
    CHECK(dims[0] == 21 && dims[1] == 16 && dims[2] == 15);
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &ring);
    MPI_Cart_shift(ring, 0, 1, &from, &to);
    CHECK(from == (rank ? previous : MPI_PROC_NULL) && to == (next ? next : MPI_PROC_NULL));
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, ring);
    CHECK((!rank || got[0] == previous) && (!next || got[1] == next));
    MPI_Cart_sub(ring, (int[]){0}, &point);
    CHECK((point == MPI_COMM_NULL) == (rank > 0));

    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 9, &inter);
    MPI_Allreduce(&rank, got, 1, MPI_INT, MPI_MIN, inter);
    CHECK(got[0] == 1 - rank % 2);
    MPI_Bcast(got, 1, MPI_INT, rank % 2 ? 0 : rank ? MPI_PROC_NULL : MPI_ROOT, inter);
    CHECK(got[0] == 1);
}

int main(void) {
    start(MPI_THREAD_FUNNELED);
    for (form = 0; form < 3; form++) movement();
    operations(), topologies();
    return finish();
}
