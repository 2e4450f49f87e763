// Checks OpenSHMEM's C interface. The first argument names a scene.
#include <complex.h>
#include <mpi.h>
#include <mpp/shmemx.h>
#include <pshmem.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(fact) ((fact) ? (void)0 : (fprintf(stderr, "PE %d, line %d: %s\n", me, __LINE__, #fact), exit(1)))
#define WORLD SHMEM_TEAM_WORLD

enum { MOST = 8 }; // PEs
static int me, n, next, previous;
static long seeded[4] = {1, 2, 3, 4}, word, lock, pSync[SHMEM_SYNC_SIZE];
char sparse[128 << 20];
char large[1 << 17] = {9}; // the medium code model gives this a segment of its own

static void start(void) {
    int provided;
    CHECK(shmem_init_thread(SHMEM_THREAD_SINGLE, &provided) == 0 && provided == SHMEM_THREAD_MULTIPLE);
    me = shmem_my_pe(), n = shmem_n_pes(), next = (me + 1) % n, previous = (me + n - 1) % n;
}

static int barriers;

void shmem_barrier_all(void) {
    barriers++;
    pshmem_barrier_all();
}

static void variables(void) {
    CHECK(shmem_g(&seeded[3], next) == 4 && shmem_g(&word, next) == 77 && shmem_g(large, next) == 9);
    shmem_p(&sparse[sizeof sparse - 1], 1 + me, next);
    shmem_barrier_all();
    CHECK(sparse[sizeof sparse - 1] == 1 + previous && barriers == 1);
    long *theirs = shmem_ptr(&seeded[1], next), local;
    CHECK(theirs ? *theirs == 2 : shmem_team_n_pes(SHMEM_TEAM_SHARED) < n);
    CHECK(shmem_ptr(seeded, me) == seeded && !shmem_ptr(&local, me) && !shmem_ptr(seeded, n));
    CHECK(shmem_addr_accessible(&word, next) && !shmem_addr_accessible(&local, next) && !shmem_pe_accessible(n));
}

static void *own_word;

static void own_handler(void) { own_word = &own_word; }

static void forking(void) {
    int go[2], status;
    long *block = shmem_malloc(2 * sizeof *block);
    word = block[0] = block[1] = 5;
    CHECK(pipe(go) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(read(go[0], &status, 1) == 1 && word == 5 && seeded[2] == 3 && own_word);
        CHECK(block[0] == 5);
        seeded[2] = block[1] = 0;
        exit(0);
    }
    word = block[0] = 6;
    CHECK(write(go[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    CHECK(seeded[2] == 3 && block[1] == 5 && !own_word && system("exit 0") == 0);
    shmem_barrier_all();
    CHECK(shmem_g(&word, next) == 6 && shmem_g(block, next) == 6);
    shmem_free(block);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss < (long)sizeof sparse / 1024);
}

#define TRANSFERS(T)                                                         \
    do {                                                                     \
        static T box[8];                                                     \
        T mine[4] = {me, me + 1, me + 2, me + 3}, back[8] = {0};             \
        shmem_put(box, mine, 2, next);                                       \
        shmem_put_nbi(SHMEM_CTX_DEFAULT, box + 2, mine + 2, 1, next);        \
        shmem_iput(box + 3, mine, 2, 3, 2, next);                            \
        shmem_p(box + 7, 9, next);                                           \
        shmem_barrier_all();                                                 \
        T p = previous, want[8] = {p, p + 1, p + 2, p, 0, p + 3, 0, 9};      \
        for (int i = 0; i < 8; i++) CHECK(box[i] == want[i]);                \
        shmem_get(back, box + 1, 2, next);                                   \
        shmem_iget(back + 2, box + 3, 3, 2, 2, next);                        \
        CHECK(back[1] == me + 2 && back[4] == 0 && back[5] == me + 3);       \
        CHECK(shmem_g((const T *)box + 7, next) == 9);                       \
    } while (0)

static void transfers(void) {
    TRANSFERS(char);
    TRANSFERS(uint16_t);
    TRANSFERS(float);
    TRANSFERS(long long);
    TRANSFERS(long double);
    static char wide[48];
    shmem_put128(wide, "two elements, of sixteen bytes..", 2, next);
    shmem_putmem(NULL, NULL, 0, next);
    enum { LONG = 2 << 20 };
    sparse[LONG - 1] = 1 + me;
    shmem_putmem_nbi(sparse + LONG, sparse, LONG, next);
    shmem_barrier_all();
    shmem_getmem(sparse + 2 * LONG, sparse + LONG, LONG, next);
    CHECK(strlen(wide) == 32 && sparse[2 * LONG - 1] == 1 + previous && sparse[3 * LONG - 1] == 1 + me);
}

#define ATOMICS(T)                                                                   \
    do {                                                                             \
        static T w[2];                                                               \
        T old;                                                                       \
        shmem_atomic_set(w, -4, next);                                               \
        shmem_fence();                                                               \
        CHECK(shmem_atomic_fetch_add(w, 10, next) == (T)-4);                         \
        CHECK(shmem_atomic_compare_swap(w, 5, 1, next) == 6);                        \
        CHECK(shmem_atomic_compare_swap(w, 6, 12, next) == 6);                       \
        CHECK(shmem_atomic_fetch_and(w, 5, next) == 12);                             \
        CHECK(shmem_atomic_fetch_or(SHMEM_CTX_DEFAULT, w, 6, next) == 4);            \
        CHECK(shmem_atomic_fetch_xor(w, 3, next) == 6 && shmem_finc(w, next) == 5);  \
        shmem_atomic_swap_nbi(&old, w, -1, next);                                    \
        shmem_quiet();                                                               \
        CHECK(old == 6 && shmem_atomic_fetch(w, next) == (T)-1);                     \
        CHECK(shmem_atomic_fetch(w + 1, next) == 0);                                 \
    } while (0)

static void atomics(void) {
    ATOMICS(int32_t);
    ATOMICS(unsigned long);
    static float f = 1.5;
    static double d = -2.25;
    CHECK(shmem_atomic_swap(&f, 0.25, next) == 1.5 && shmem_atomic_fetch(&f, next) == 0.25);
    CHECK(shmem_swap(&d, 1e100, next) == -2.25 && shmem_double_fetch(&d, next) == 1e100);
}

// C remembers a few objects, and must forget those that have moved.
static void heap(void) {
    enum { BLOCKS = 20 };
    long *blocks[BLOCKS];
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < BLOCKS; i++) blocks[i] = shmem_realloc(round > 1 ? blocks[i] : NULL, 100 * round * sizeof(long));
        for (int i = 0; i < BLOCKS; i++) shmem_p(&blocks[i][100 * round - 1], 100 * me + i, next);
        shmem_barrier_all();
        for (int i = 0; i < BLOCKS; i++) CHECK(blocks[i][100 * round - 1] == 100 * previous + i && blocks[i][99] == 100 * previous + i);
    }
    for (int i = 0; i < BLOCKS; i++) shmem_free(blocks[i]);
    void *aligned = shmem_align(4 << 20, 1);
    CHECK(aligned && (uintptr_t)aligned % (4 << 20) == 0 && !shmem_realloc(aligned, 0));
    if (me == 0) shmem_free(shmem_calloc(0, 8)); // no barrier
}

static void waits(void) {
    static short flags[3];
    static uint64_t signal;
    static int data[2];
    size_t indices[3];
    int skip[3] = {256, 0, 0};
    CHECK(!shmem_test(flags, SHMEM_CMP_LT, 0) && shmem_test_any(flags, 3, NULL, SHMEM_CMP_NE, 0) == SIZE_MAX);
    CHECK(shmem_test_all((int *)NULL, 0, NULL, SHMEM_CMP_EQ, 0) && shmem_wait_until_any((int *)NULL, 0, NULL, SHMEM_CMP_EQ, 0) == SIZE_MAX);
    shmem_barrier_all();
    if (me == 0) usleep(20000); // the others fall asleep
    shmem_put(flags, ((short[]){-1, 0, -3}), 3, next);
    shmem_wait_until(flags + 2, SHMEM_CMP_LT, 0);
    static unsigned high = 1u << 31;
    static int low = -5;
    shmem_wait_until(&high, SHMEM_CMP_GT, 1), shmem_wait_until(&low, SHMEM_CMP_LE, 1), shmem_int_wait(&low, 0);
    CHECK(shmem_wait_until_some(flags, 3, indices, skip, SHMEM_CMP_LT, 0) == 1 && indices[0] == 2);
    shmem_wait_until_all_vector(flags, 3, NULL, SHMEM_CMP_EQ, ((short[]){-1, 0, -3}));
    shmem_put_signal(data, ((int[]){me, 7}), 2, &signal, 40, SHMEM_SIGNAL_SET, next);
    shmem_fence();
    shmem_putmem_signal(NULL, NULL, 0, &signal, 2, SHMEM_SIGNAL_ADD, next);
    CHECK(shmem_signal_wait_until(&signal, SHMEM_CMP_GT, 40) == 42 && shmem_signal_fetch(&signal) == 42 && data[0] == previous);
}

static void teams(void) {
    shmem_team_t reversed, row, column, found;
    shmem_team_config_t config = {.num_contexts = 300};
    CHECK(shmem_team_split_strided(WORLD, 0, 1, n + 1, NULL, 0, &reversed) != 0 && reversed == SHMEM_TEAM_INVALID);
    CHECK(shmem_team_split_strided(WORLD, n - 1, -1, n, &config, SHMEM_TEAM_NUM_CONTEXTS, &reversed) == 0);
    config.num_contexts = 0;
    CHECK(shmem_team_get_config(reversed, SHMEM_TEAM_NUM_CONTEXTS, &config) == 0 && config.num_contexts == 300);
    CHECK(shmem_team_translate_pe(reversed, 0, WORLD) == n - 1 && shmem_team_my_pe(SHMEM_TEAM_INVALID) == -1);

    static int hits;
    for (int i = 0; i < 300; i++) { // more than C has routes for
        shmem_ctx_t ctx;
        CHECK(shmem_team_create_ctx(reversed, SHMEM_CTX_SERIALIZED, &ctx) == 0 && shmem_ctx_get_team(ctx, &found) == 0 && found == reversed);
        shmem_atomic_inc(ctx, &hits, 0);
    }
    shmem_team_destroy(reversed);
    shmem_ctx_quiet(SHMEM_CTX_INVALID);
    shmem_barrier_all();
    CHECK(hits == (me == n - 1 ? 300 * n : 0));
    CHECK(shmem_team_split_2d(WORLD, 2, NULL, 0, &row, NULL, 0, &column) == 0 && shmem_sync(row) == 0);
    CHECK(shmem_team_my_pe(row) == me % 2 && shmem_team_my_pe(column) == me / 2);
}

#define REDUCES(op, T, mine, want)                            \
    do {                                                      \
        static T out[2], in[2];                               \
        in[1] = mine;                                         \
        CHECK(shmem_##op##_reduce(WORLD, out, in, 2) == 0);   \
        CHECK(out[0] == 0 && out[1] == (T)(want));            \
    } while (0)

static void collectives(void) {
    REDUCES(min, signed char, 1 - me, 2 - n);
    REDUCES(max, unsigned short, 1 - me, n > 2 ? -1 : 1);
    REDUCES(or, size_t, 1 << me, (1 << n) - 1);
    REDUCES(prod, float, 0.5, 1.0 / (1 << n));
    REDUCES(sum, long double, me ? 0 : 1 + 0x1p-60L, 1 + 0x1p-60L);
    REDUCES(max, long double, me, n - 1);
    REDUCES(sum, float _Complex, I, I * n);
    REDUCES(prod, double _Complex, me ? 1 : I, I);

    static int in[2 * MOST], out[MOST * MOST], work[2];
    for (int i = 0; i < 2 * MOST; i++) in[i] = 100 * me + i;
    CHECK(shmem_collect(WORLD, out, in, me) == 0 && out[n * (n - 1) / 2 - 1] == 101 * (n - 1) - 1);
    CHECK(shmem_fcollect(WORLD, out, in, 2) == 0 && out[3] == 101);
    CHECK(shmem_alltoall(WORLD, out, in, 2) == 0 && out[3] == 101 + 2 * me);
    CHECK(shmem_alltoalls(WORLD, out, in, 3, 2, 1) == 0 && out[3] == 100 + 2 * me);
    CHECK(shmem_broadcast(WORLD, out, in, 1, 1) == 0 && out[0] == 100);
    shmem_broadcast32(out, in + 1, 1, 1, 0, 0, n, pSync);
    CHECK(out[0] == (me == 1 ? 100 : 101));
    if (me % 2 == 0) {
        shmem_int_max_to_all(in, in, 1, 0, 1, (n + 1) / 2, work, pSync);
        shmem_sync(0, 1, (n + 1) / 2, pSync);
        CHECK(in[0] == (n - 1) / 2 * 200);
    }
}

enum { THREADS = 3, TURNS = 20 };
static long locked_count, atomic_count;

static void *count(void *unused) {
    shmem_ctx_t ctx;
    CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx) == 0);
    for (int i = 0; i < TURNS; i++) {
        shmem_atomic_inc(ctx, &atomic_count, 0);
        if (shmem_test_lock(&lock)) shmem_set_lock(&lock);
        shmem_p(&locked_count, shmem_g(&locked_count, 0) + 1, 0);
        shmem_clear_lock(&lock);
    }
    shmem_ctx_destroy(ctx);
    return unused;
}

static void threads(void) {
    pthread_t all[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&all[i], NULL, count, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(all[i], NULL);
    shmem_barrier_all();
    CHECK(me != 0 || (locked_count == n * THREADS * TURNS && atomic_count == locked_count));
}

static void suite(void) {
    word = 77;
    pthread_atfork(NULL, NULL, own_handler);
    start();
    void (*checks[])(void) = {variables, forking, transfers, atomics, heap, waits, teams, collectives, threads};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) checks[i](), shmem_sync_all();
    shmem_finalize();
}

static void with_mpi(int mpi_first) {
    int rank;
    if (mpi_first) MPI_Init(NULL, NULL);
    start();
    if (!mpi_first) MPI_Init(NULL, NULL);
    CHECK(MPI_Comm_rank(MPI_COMM_WORLD, &rank) == 0 && rank == me);
    if (mpi_first) MPI_Finalize();
    shmem_p(&word, me + 1, next);
    shmem_finalize();
    CHECK(word == previous + 1);
    if (!mpi_first) MPI_Finalize();
}

// Messages land in a static array while shmem_init moves it.
static void pending_receives(void) {
    enum { PARTS = 64, PART = 512 << 10 };
    MPI_Request requests[PARTS];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    char *out = memset(malloc(PART), 7, PART);
    if (me == 0) memset(sparse, 1, PARTS * PART);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < PARTS; i++) {
        if (me == 0)
            MPI_Irecv(sparse + i * PART, PART, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Isend(out, PART, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    shmem_init();
    MPI_Waitall(PARTS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < PARTS && me == 0; i++) CHECK(memcmp(sparse + i * PART, out, PART) == 0);
    shmem_finalize();
    MPI_Finalize();
}

enum { BLOCKS = 128, BLOCK = 128 << 10 };
static MPI_Win window;

static void *put_blocks(void *stop) {
    char *out = malloc(BLOCK), *in = malloc(BLOCK);
    for (int turn = 0; !*(_Atomic int *)stop; turn++) {
        MPI_Aint place = (MPI_Aint)(turn % BLOCKS) * BLOCK;
        MPI_Put(memset(out, 2 + turn % 101, BLOCK), BLOCK, MPI_BYTE, 0, place, BLOCK, MPI_BYTE, window);
        MPI_Win_flush(0, window);
        MPI_Get(in, BLOCK, MPI_BYTE, 0, place, BLOCK, MPI_BYTE, window);
        MPI_Win_flush(0, window);
        CHECK(memcmp(in, out, BLOCK) == 0);
    }
    free(in), free(out);
    return NULL;
}

// Another rank's thread puts into a window over a static array while shmem_init moves it.
static void busy_window(void) {
    _Atomic int stop = 0;
    pthread_t thread;
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Win_create(memset(sparse, 1, BLOCKS * BLOCK), BLOCKS * BLOCK, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_lock_all(0, window);
    if (me == 1) CHECK(pthread_create(&thread, NULL, put_blocks, (void *)&stop) == 0);
    shmem_init();
    stop = 1;
    if (me == 1) CHECK(pthread_join(thread, NULL) == 0);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    shmem_finalize();
    MPI_Finalize();
}

static volatile long ticks;

static void *tick(void *stop) {
    long made = 0;
    for (; !*(_Atomic int *)stop; made++) ticks++;
    return (void *)made;
}

// Another thread stores to a variable while shmem_init moves it.
static void busy_thread(void) {
    _Atomic int stop = 0;
    pthread_t thread;
    void *made;
    memset(sparse, 1, 16 << 20);
    CHECK(pthread_create(&thread, NULL, tick, (void *)&stop) == 0);
    shmem_init();
    stop = 1;
    CHECK(pthread_join(thread, &made) == 0 && ticks == (long)made);
    shmem_finalize();
}

// fork_short_of_memory leaves too little address space for a copy of sparse.
static pid_t fork_short_of_memory(void) {
    struct rlimit usual;
    unsigned long pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%lu", &pages) == 1 && fclose(sizes) == 0 && getrlimit(RLIMIT_AS, &usual) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){pages * getpagesize() + sizeof sparse - (8 << 20), usual.rlim_max}) == 0);
    pid_t child = fork();
    CHECK(child >= 0 && setrlimit(RLIMIT_AS, &usual) == 0);
    return child;
}

// A child that has no copy of an array can call exec, and cannot see later stores.
static void large_fork(void) {
    static char command[] = "exit 7";
    volatile char *middle = &sparse[sizeof sparse / 2];
    int go[2], status;
    start();
    CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && pipe(go) == 0);
    pid_t child = fork_short_of_memory();
    if (child == 0) execlp("sh", "sh", "-c", command, NULL), _exit(1);
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);

    word = *middle = 5;
    child = fork_short_of_memory();
    if (child == 0) _exit(read(go[0], &status, 1) == 1 && word == 5 ? *middle : 1);
    word = *middle = 6;
    CHECK(write(go[1], "", 1) == 1 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    shmem_finalize();
}

#define SCENE(name) if (strcmp(scene, name) == 0)

static void finalize_and_exit(int status) { shmem_finalize(), exit(status); }

static void interrupt(void (*handler)(int)) {
    signal(SIGALRM, handler);
    alarm(1);
    shmem_long_wait_until(&word, SHMEM_CMP_EQ, -1);
}

// Each of these is PE 1's alone.
static void err(const char *scene, long *block, long *freed) {
    long local = 0;
    shmem_ctx_t ctx;
    SCENE("stack") shmem_long_p(&local, 1, 0);
    SCENE("freed") shmem_long_p(freed, 1, 0);
    SCENE("overrun") shmem_long_put(block + 1, seeded, 2, 0);
    SCENE("collect") shmem_collect64(block + 1, seeded, 2, 1, 0, 1, NULL);
    SCENE("freed_dest") shmem_fcollect64(freed, seeded, 1, 1, 0, 1, NULL);
    SCENE("wild") *(volatile long *)local = 1;
    SCENE("read_only") mprotect((void *)((uintptr_t)&sparse[1 << 20] & -65536), 65536, PROT_READ), sparse[(1 << 20) - (uintptr_t)&sparse[1 << 20] % 65536] = 1;
    SCENE("alltoalls") shmem_long_alltoalls(SHMEM_TEAM_WORLD, block, block, 1, 1, 1L << 40);
    SCENE("interrupt_exit") interrupt(finalize_and_exit);
    SCENE("interrupt_global_exit") interrupt(shmem_global_exit);
    SCENE("pe") shmem_long_atomic_inc(&word, -1);
    SCENE("null") shmem_getmem(NULL, &word, 8, 0);
    SCENE("count") shmem_long_get(&local, &word, -1, 0);
    SCENE("misaligned") shmem_int_atomic_inc((int *)((char *)block + 2), 0);
    SCENE("comparison") shmem_long_wait_until(&word, 256 + SHMEM_CMP_EQ, 0);
    SCENE("context") shmem_ctx_create(0, &ctx), shmem_ctx_destroy(ctx), shmem_ctx_long_p(ctx, &word, 1, 0);
    SCENE("team") shmem_team_sync(SHMEM_TEAM_INVALID);
    SCENE("sizes") shmem_malloc(64);
    SCENE("exit") exit(3);
    SCENE("hang") puts("waiting"), shmem_long_wait(&word, 0);
    SCENE("global_success") shmem_global_exit(0);
    SCENE("global_exit") shmem_global_exit(7);
}

int main(int argc, char **argv) {
    const char *scene = argv[argc - 1];
    SCENE("suite") return suite(), 0;
    SCENE("mpi_first") return with_mpi(1), 0;
    SCENE("shmem_first") return with_mpi(0), 0;
    SCENE("pending_receives") return pending_receives(), 0;
    SCENE("busy_window") return busy_window(), 0;
    SCENE("busy_thread") return busy_thread(), 0;
    SCENE("large_fork") return large_fork(), 0;
    SCENE("early") shmem_long_p(&word, 1, 0);
    start_pes(0);
    SCENE("implicit") return shmem_long_p(&word, 1, 0), 0;
    SCENE("full") return shmem_malloc(1 << 30) || shmem_calloc(SIZE_MAX, 2);
    SCENE("late") shmem_long_p(&word, 1, 0), shmem_finalize(), shmem_long_p(&word, 1, 0);
    long *block = shmalloc(2 * sizeof *block), *freed = shmalloc(sizeof *freed);
    shmem_long_p(freed, 1, 0);
    printf("PE %d got here\n", _my_pe());
    shfree(freed);
    SCENE("broadcast") shmem_long_broadcast(SHMEM_TEAM_WORLD, block + 1, seeded, 2, 0);
    if (_my_pe() == 1) err(scene, block, freed);
    shmalloc(8);
    return 0;
}
