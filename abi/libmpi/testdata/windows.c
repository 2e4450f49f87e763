// What windows have in C and not in Go.
#include "check.h"

#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) CHECK((call) == MPI_SUCCESS)

enum { BYTES = 1 << 16, PAIRS = 3000 };

// The runs of this pair do not end where its elements do.
struct pair {
    short value;
    int index;
};

static void pairs(MPI_Win win, struct pair *own) {
    static struct pair given[PAIRS], old[PAIRS];
    memset(own, 0x55, BYTES);
    for (int i = 0; i < PAIRS; i++) {
        own[i].value = 1, own[i].index = -1;
        given[i].value = i % 3, given[i].index = i;
    }
    OK(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
    OK(MPI_Get_accumulate(given, PAIRS, MPI_SHORT_INT, old, PAIRS, MPI_SHORT_INT, next, 0, PAIRS, MPI_SHORT_INT, MPI_MAXLOC, win));
    OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    for (int i = 0; i < PAIRS; i++) {
        CHECK(old[i].value == 1 && old[i].index == -1 && ((char *)&own[i])[2] == 0x55);
        CHECK(own[i].value == (i % 3 == 2 ? 2 : 1) && own[i].index == (i % 3 == 2 ? i : -1));
    }
}

static void elements(MPI_Win win, char *own) {
    memset(own, 0, BYTES);
    MPI_Barrier(WORLD);
    OK(MPI_Win_lock_all(0, win));
    long double half = 0.5, sum;
    int64_t one = 1, count;
    char zero = 0, mine = rank + 1, found;
    for (int i = 0; i < 100; i++) {
        OK(MPI_Accumulate(&half, 1, MPI_LONG_DOUBLE, 0, 16, 1, MPI_LONG_DOUBLE, MPI_SUM, win));
        OK(MPI_Fetch_and_op(&one, &count, MPI_INT64_T, 0, 8, MPI_SUM, win));
        OK(MPI_Win_flush(0, win));
    }
    OK(MPI_Compare_and_swap(&mine, &zero, &found, MPI_CHAR, 0, 1, win));
    OK(MPI_Win_flush_all(win));
    int winners = found == 0;
    MPI_Allreduce(MPI_IN_PLACE, &winners, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Request request;
    OK(MPI_Rget(&count, 1, MPI_INT64_T, 0, 8, 1, MPI_INT64_T, win, &request));
    OK(MPI_Fetch_and_op(NULL, &sum, MPI_LONG_DOUBLE, 0, 16, MPI_NO_OP, win));
    OK(MPI_Wait(&request, IGNORE));
    OK(MPI_Win_unlock_all(win));
    CHECK(winners == 1 && count == 100 * size && sum == 50 * size);
    MPI_Barrier(WORLD);
}

static void never(void *in, void *inout, int *count, MPI_Datatype *type) { CHECK(!in && !inout && !count && !type); }

static void errors(MPI_Win win, char *own) {
    int two[2] = {1, 1};
    MPI_Op op;
    MPI_Op_create(never, 1, &op);
    memset(own, 0, BYTES);
    OK(MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));
    CHECK(MPI_Put(two, 1, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_RMA_SYNC);
    CHECK(MPI_Win_lock(0, next, 0, win) == MPI_ERR_LOCKTYPE);
    CHECK(MPI_Win_fence(1, win) == MPI_ERR_ASSERT);
    CHECK(MPI_Win_flush(next, win) == MPI_ERR_RMA_SYNC);
    OK(MPI_Win_lock_all(0, win));
    CHECK(MPI_Win_flush(size, win) == MPI_ERR_RANK);
    OK(MPI_Win_unlock_all(win));
    OK(MPI_Win_fence(0, win));
    CHECK(MPI_Put(two, 2, MPI_INT, next, BYTES - 7, 2, MPI_INT, win) == MPI_ERR_RMA_RANGE);
    CHECK(MPI_Put(two, 2, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_TRUNCATE);
    CHECK(MPI_Put(two, 1, MPI_INT, next, -4, 1, MPI_INT, win) == MPI_ERR_DISP);
    CHECK(MPI_Put(NULL, 1, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_BUFFER);
    CHECK(MPI_Accumulate(two, 1, MPI_INT, next, 0, 1, MPI_INT, op, win) == MPI_ERR_OP);
    CHECK(MPI_Accumulate(two, 1, MPI_INT, next, 0, 1, MPI_FLOAT, MPI_SUM, win) == MPI_ERR_TYPE);
    CHECK(MPI_Compare_and_swap(two, two, two + 1, MPI_FLOAT, next, 0, win) == MPI_ERR_TYPE);
    CHECK(MPI_Win_attach(win, two, sizeof two) == MPI_ERR_RMA_FLAVOR);
    OK(MPI_Win_fence(0, win));
    for (int i = 0; i < BYTES; i++) CHECK(own[i] == 0);
    MPI_Op_free(&op);
}

static void facts(MPI_Win win, char *own, int flavor) {
    void *base;
    MPI_Aint *bytes;
    int *made, found;
    OK(MPI_Win_get_attr(win, MPI_WIN_BASE, &base, &found));
    OK(MPI_Win_get_attr(win, MPI_WIN_SIZE, &bytes, &found));
    OK(MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &made, &found));
    CHECK(base == own && *bytes == BYTES && *made == flavor);

    MPI_Info info;
    char value[32];
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", " TRUE ");
    OK(MPI_Win_set_info(win, info));
    MPI_Info_free(&info);
    OK(MPI_Win_get_info(win, &info));
    MPI_Info_get_string(info, "no_locks", &(int){sizeof value}, value, &found);
    CHECK(found && !strcmp(value, "true"));
    MPI_Info_free(&info);

    pid_t child = fork();
    if (child == 0) own[0] = 1, _exit(0);
    CHECK(waitpid(child, NULL, 0) == child && own[0] == 0);
}

static void check(MPI_Win win, char *own, int flavor) {
    pairs(win, (struct pair *)own);
    elements(win, own);
    errors(win, own);
    facts(win, own, flavor);
    OK(MPI_Win_free(&win));
    CHECK(win == MPI_WIN_NULL);
}

int main(void) {
    start(MPI_THREAD_SINGLE);
    MPI_Win win;
    char *own = malloc(BYTES);
    OK(MPI_Win_create(own, BYTES, 1, MPI_INFO_NULL, WORLD, &win));
    check(win, own, MPI_WIN_FLAVOR_CREATE);
    OK(MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, WORLD, &own, &win));
    check(win, own, MPI_WIN_FLAVOR_ALLOCATE);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI_Win_allocate(rank - 1, 1, MPI_INFO_NULL, WORLD, &own, &win) == MPI_ERR_SIZE && win == MPI_WIN_NULL);
    CHECK(MPI_Win_create(NULL, 0, rank, MPI_INFO_NULL, WORLD, &win) == MPI_ERR_DISP);
    return finish();
}
