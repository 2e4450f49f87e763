// Two ranks make short calls of every kind, in a seeded order, and check each result.
// Between them come calls that allocate, so that collections run all the while.
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

enum { MESSAGES = 24, WORDS = 80, THREADS = 3, FIBER_STACK = 16 << 10 };

struct conversation {
    MPI_Comm comm;
    int peer;
    unsigned shared, own; // seeds: both ranks draw alike from the first
    long serial, out[MESSAGES][WORDS], in[MESSAGES][WORDS];
    int lengths[MESSAGES];
    MPI_Request requests[2 * MESSAGES];
    MPI_Status statuses[2 * MESSAGES];
};

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void make_garbage(void) {
    static int ones[512] = {1}, places[512];
    MPI_Datatype type;
    MPI_Type_indexed(512, ones, places, MPI_INT, &type);
    MPI_Type_free(&type);
}

static void verify(struct conversation *c, int i, MPI_Status *status) {
    for (int w = 0; w < c->lengths[i]; w++) CHECK(c->in[i][w] == c->serial + i * WORDS + w);
    CHECK(c->in[i][c->lengths[i]] == -1);
    if (status) CHECK(status->MPI_SOURCE == c->peer && status->MPI_TAG == i && count_of(status, MPI_LONG) == c->lengths[i]);
}

static int source(struct conversation *c) { return rand_r(&c->own) % 4 ? c->peer : MPI_ANY_SOURCE; }

// complete waits for n receives and then n sends, and reports whether it has their statuses.
static int complete(struct conversation *c, int n) {
    int flag = 0, index;
    MPI_Status status;
    switch (rand_r(&c->own) % 7) {
    case 0:
        MPI_Waitall(2 * n, c->requests, MPI_STATUSES_IGNORE);
        return 0;
    case 1:
        MPI_Waitall(2 * n, c->requests, c->statuses);
        break;
    case 2:
        while (!flag) MPI_Testall(2 * n, c->requests, &flag, c->statuses);
        break;
    case 3:
        for (int i = 0; i < 2 * n; i++) MPI_Wait(&c->requests[i], &c->statuses[i]);
        break;
    case 4:
        for (int i = 0; i < 2 * n; i += flag) MPI_Test(&c->requests[i], &flag, &c->statuses[i]);
        break;
    case 5:
        for (int i = 0; i < 2 * n; i++) {
            MPI_Waitany(2 * n, c->requests, &index, &status);
            c->statuses[index] = status;
        }
        break;
    default:
        for (int i = 0; i < 2 * n; i += flag) {
            MPI_Testany(2 * n, c->requests, &index, &flag, &status);
            if (flag) c->statuses[index] = status;
        }
    }
    return 1;
}

static void window(struct conversation *c, int n) {
    int backwards = rand_r(&c->own) % 2;
    for (int i = 0; i < n; i++) MPI_Irecv(c->in[i], WORDS, MPI_LONG, source(c), i, c->comm, &c->requests[i]);
    for (int j = 0; j < n; j++) {
        int i = backwards ? n - 1 - j : j;
        MPI_Isend(c->out[i], c->lengths[i], MPI_LONG, c->peer, i, c->comm, &c->requests[n + i]);
    }
    int described = complete(c, n);
    for (int i = 0; i < n; i++) {
        CHECK(c->requests[i] == MPI_REQUEST_NULL && c->requests[n + i] == MPI_REQUEST_NULL);
        verify(c, i, described ? &c->statuses[i] : NULL);
    }
}

static void unexpected(struct conversation *c, int n) {
    MPI_Status status;
    for (int i = 0; i < n; i++) MPI_Isend(c->out[i], c->lengths[i], MPI_LONG, c->peer, i, c->comm, &c->requests[i]);
    for (int i = n - 1; i >= 0; i--) {
        int how = rand_r(&c->own) % 3;
        for (int flag = how != 1; !flag;) MPI_Iprobe(source(c), i, c->comm, &flag, &status);
        if (how == 2) MPI_Probe(source(c), i, c->comm, &status);
        if (how) CHECK(status.MPI_SOURCE == c->peer && count_of(&status, MPI_LONG) == c->lengths[i]);
        MPI_Recv(c->in[i], WORDS, MPI_LONG, source(c), i, c->comm, &status);
        verify(c, i, &status);
    }
    MPI_Waitall(n, c->requests, MPI_STATUSES_IGNORE);
}

static void exchanges(struct conversation *c, int n) {
    MPI_Status status;
    for (int i = 0; i < n; i++) {
        MPI_Sendrecv(c->out[i], c->lengths[i], MPI_LONG, c->peer, i, c->in[i], WORDS, MPI_LONG, source(c), MPI_ANY_TAG, c->comm, &status);
        verify(c, i, &status);
    }
    MPI_Sendrecv(c->out[0], 1, MPI_LONG, MPI_PROC_NULL, 0, c->in[0], 1, MPI_LONG, MPI_PROC_NULL, 0, c->comm, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count_of(&status, MPI_LONG) == 0);
}

static void collectives(struct conversation *c, int n) {
    for (int i = 0; i < n; i++) {
        int length = c->lengths[i], root = i % 2, last = length - 1;
        long *in = c->in[i], *out = c->out[i];
        MPI_Allreduce(out, in, length, MPI_LONG, MPI_SUM, c->comm);
        CHECK(in[length] == -1 && (!length || in[last] == 2 * out[last]));
        MPI_Allreduce(MPI_IN_PLACE, in, length, MPI_LONG, MPI_SUM, c->comm);
        MPI_Reduce(out, in, length, MPI_LONG, MPI_MAX, root, c->comm);
        CHECK(!length || in[last] == (root == c->peer ? 4 : 1) * out[last]);
        MPI_Bcast(in, length, MPI_LONG, root, c->comm);
        CHECK(!length || in[last] == out[last]);
        MPI_Allgather(&out[1 - c->peer], 1, MPI_LONG, in, 1, MPI_LONG, c->comm);
        CHECK(in[0] == out[0] && in[1] == out[1]);
        MPI_Alltoall(out, 1, MPI_LONG, in, 1, MPI_LONG, c->comm);
        CHECK(in[0] == out[1 - c->peer] && in[1] == in[0]);
        MPI_Barrier(c->comm);
    }
}

static void *converse(void *argument) {
    static void (*const kinds[])(struct conversation *, int) = {window, window, unexpected, exchanges, collectives};
    struct conversation *c = argument;
    double end = seconds(CLOCK_MONOTONIC) + 0.15;
    for (int round = 0, more = 1; more; round++) {
        int n = 1 + rand_r(&c->shared) % MESSAGES;
        c->serial += MESSAGES * WORDS;
        for (int i = 0; i < n; i++) {
            c->lengths[i] = rand_r(&c->shared) % (round % 2 ? 3 : WORDS);
            for (int w = 0; w < WORDS; w++) c->out[i][w] = c->serial + i * WORDS + w, c->in[i][w] = -1;
        }
        kinds[rand_r(&c->shared) % 5](c, n);
        if (rand_r(&c->own) % 4 == 0) make_garbage();
        more = round < 10 || seconds(CLOCK_MONOTONIC) < end;
        MPI_Allreduce(MPI_IN_PLACE, &more, 1, MPI_INT, MPI_LAND, c->comm);
    }
    return NULL;
}

static struct conversation conversations[THREADS];

static void converse_alone(void) { converse(conversations); }

// on_fiber runs f on a small stack, below which is a page that cannot be touched.
static void on_fiber(void (*f)(void)) {
    static ucontext_t thread, fiber;
    char *stack = mmap(NULL, 4096 + FIBER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED && mprotect(stack, 4096, PROT_NONE) == 0);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack + 4096, .ss_size = FIBER_STACK};
    fiber.uc_link = &thread;
    makecontext(&fiber, f, 0);
    swapcontext(&thread, &fiber);
}

static double cost;

// The least of many short timings is not disturbed by a busy machine.
static void time_calls(void (*call)(void)) {
    enum { TIMINGS = 40, CALLS = 500 };
    cost = 1e9;
    for (int timing = 0; timing < TIMINGS; timing++) {
        double began = seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < CALLS; i++) call();
        double each = (seconds(CLOCK_THREAD_CPUTIME_ID) - began) * 1e9 / CALLS;
        if (each < cost) cost = each;
    }
}

static void send_to_nobody(void) { MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD); }

static void call_by_cgo(void) { MPI_Query_thread((int[1]){0}); }

static void time_cgo(void) { time_calls(call_by_cgo); }

static void print_costs(void) {
    time_calls(send_to_nobody);
    printf("%f ", cost);
    on_fiber(time_cgo);
    printf("%f ", cost);
    time_cgo();
    printf("%f\n", cost);
}

// Go has a handler for SIGPIPE, and the program one for the timer.
static void on_timer(int unused) { (void)unused, raise(SIGPIPE); }

static void on_pipe(int unused) { (void)unused; }

int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    int threads = strcmp(mode, "threads") ? 0 : THREADS;
    signal(SIGPIPE, on_pipe);
    start(threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    if (!strcmp(mode, "cost")) {
        print_costs();
        return MPI_Finalize();
    }
    for (int i = 0; i < THREADS; i++) {
        struct conversation *c = &conversations[i];
        MPI_Comm_split(WORLD, 0, i % 2 ? rank : -rank, &c->comm);
        c->peer = i % 2 ? 1 - rank : rank;
        c->shared = i, c->own = 10 * i + rank;
    }
    if (!strcmp(mode, "signals")) {
        signal(SIGALRM, on_timer);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    }
    pthread_t others[THREADS];
    for (int i = 1; i < threads; i++) pthread_create(&others[i], NULL, converse, &conversations[i]);
    if (strcmp(mode, "fiber")) converse_alone();
    else on_fiber(converse_alone);
    for (int i = 1; i < threads; i++) pthread_join(others[i], NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return finish();
}
