// Partitioned transfers, and sends that are cancelled.
#include "check.h"

enum { PARTS = 8, EACH = 3, LONG = 1 << 20 };

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

static void partitioned(void) {
    int out[PARTS * EACH], in[2 * PARTS * EACH], arrived;
    MPI_Datatype spaced;
    MPI_Request r[2];
    MPI_Status statuses[2];
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Precv_init(in, EACH, PARTS, spaced, previous, 3, WORLD, MPI_INFO_NULL, &r[0]);
    MPI_Psend_init(out, PARTS, EACH, MPI_INT, next, 3, WORLD, MPI_INFO_NULL, &r[1]);
    MPI_Type_free(&spaced);
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < PARTS * EACH; i++) out[i] = 1000 * rank + 30 * round + i;
        MPI_Startall(2, r);
        for (int part = 2; part >= 0; part--) MPI_Pready(part, r[1]);
        for (arrived = 0; !arrived && round % 2;) MPI_Parrived(r[0], 0, &arrived);
        MPI_Pready_list(2, (int[]){7, 3}, r[1]);
        MPI_Pready_range(4, 6, r[1]);
        MPI_Waitall(2, r, statuses);
        CHECK(statuses[0].MPI_SOURCE == previous && statuses[0].MPI_TAG == 3 && count_of(&statuses[0], MPI_INT) == PARTS * EACH);
        for (int i = 0; i < PARTS * EACH; i++) CHECK(in[2 * i] == 1000 * previous + 30 * round + i);
    }
    CHECK(!MPI_Parrived(MPI_REQUEST_NULL, 0, &arrived) && arrived);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Pready(0, r[0])) == MPI_ERR_REQUEST && class_of(MPI_Pready(0, r[1])) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Parrived(r[1], 0, &arrived)) == MPI_ERR_REQUEST && class_of(MPI_Parrived(r[0], EACH, &arrived)) == MPI_ERR_ARG);
    MPI_Request_free(&r[0]), MPI_Request_free(&r[1]);
    CHECK(class_of(MPI_Psend_init_c(out, 1 << 30, 1LL << 40, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, r)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Precv_init(in, 1, 1, MPI_INT, previous, MPI_ANY_TAG, WORLD, MPI_INFO_NULL, r)) == MPI_ERR_TAG);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

// Short, plain transfers can be direct calls from their second start on. There are more than a poll watches.
static void many_short(void) {
    enum { MANY = 40 };
    int out[MANY][2], in[MANY][2], plain[2];
    MPI_Request r[2 * MANY + 2];
    for (int i = 0; i < MANY; i++) {
        MPI_Precv_init(in[i], 1, 2, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &r[i]);
        MPI_Psend_init(out[i], 2, 1, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &r[MANY + i]);
    }
    MPI_Recv_init(&plain[0], 1, MPI_INT, previous, 0, WORLD, &r[2 * MANY]);
    MPI_Send_init(&plain[1], 1, MPI_INT, next, 0, WORLD, &r[2 * MANY + 1]);
    for (int round = 0, arrived; round < 30; round++) {
        plain[1] = round;
        for (int i = 0; i < 2 * MANY + 2; i++) MPI_Start(&r[i]);
        for (int i = 0; i < MANY; i++) {
            for (int part = 1; part >= 0; part--) {
                out[i][part] = 100 * round + 2 * i + part;
                MPI_Pready(part, r[MANY + i]);
                if (round % 3 == 2) MPI_Parrived(r[i], 0, &arrived);
            }
        }
        MPI_Waitall(2 * MANY + 2, r, MPI_STATUSES_IGNORE);
        CHECK(plain[0] == round);
        for (int i = 0; i < 2 * MANY; i++) CHECK(in[i / 2][i % 2] == 100 * round + i);
    }
    for (int i = 0; i < 2 * MANY + 2; i++) MPI_Request_free(&r[i]);
}

static void expect_cancelled(MPI_Request *request) {
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

static void cancelled_sends(void) {
    static char data[LONG];
    void *buffer;
    MPI_Request request;
    int found;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Isend(data, LONG, MPI_CHAR, next, 1, WORLD, &request);
    expect_cancelled(&request);
    MPI_Issend(data, 1, MPI_CHAR, next, 1, WORLD, &request);
    expect_cancelled(&request);
    MPI_Ibsend(data, LONG, MPI_CHAR, next, 1, WORLD, &request);
    expect_cancelled(&request);
    MPI_Bsend_init(data, LONG, MPI_CHAR, next, 1, WORLD, &request);
    for (int round = 0; round < 2; round++) MPI_Start(&request), expect_cancelled(&request);
    MPI_Request_free(&request);
    MPI_Buffer_detach(&buffer, &found);
    MPI_Barrier(WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, IGNORE);
    CHECK(!found);
}

int main(void) {
    start(MPI_THREAD_SINGLE);
    partitioned();
    many_short();
    cancelled_sends();
    return finish();
}
