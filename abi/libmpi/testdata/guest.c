// What a C program may do around MPI, by mode.
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void exchange(int tag, int rounds) {
    for (int i = 0, got; i < rounds; i++) {
        MPI_Request r[2];
        MPI_Irecv(&got, 1, MPI_INT, previous, tag, WORLD, &r[0]);
        MPI_Isend(&i, 1, MPI_INT, next, tag, WORLD, &r[1]);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
        CHECK(got == i);
    }
}

static int status_of(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void fork_first(void) {
    pid_t child = fork();
    if (child) exit(status_of(child));
    start(MPI_THREAD_SINGLE);
}

static void children(void) {
    char line[8];
    start(MPI_THREAD_SINGLE);
    CHECK(WEXITSTATUS(system("exit 3")) == 3);
    FILE *out = popen("echo child", "r");
    CHECK(fgets(line, sizeof line, out) && !strcmp(line, "child\n") && pclose(out) == 0);
    pid_t child = fork();
    int done;
    if (!child) MPI_Finalized(&done), exit(4 + done);
    CHECK(status_of(child) == 4);
}

static void call_in_child(void) {
    start(MPI_THREAD_SINGLE);
    pid_t child = fork();
    if (!child) MPI_Barrier(WORLD), exit(0);
    CHECK(status_of(child) == 1);
}

static volatile sig_atomic_t caught[NSIG];

// greedy needs far more stack than a goroutine has.
static void greedy(int number) {
    volatile char deep[100000];
    for (size_t i = 0; i < sizeof deep; i += 64) deep[i] = number;
    caught[number]++;
}

static void handlers(void) {
    int early[] = {SIGINT, SIGURG, SIGSEGV, SIGPIPE, SIGUSR1};
    for (int i = 0; i < 5; i++) sigaction(early[i], &(struct sigaction){.sa_handler = greedy}, NULL);
    start(MPI_THREAD_SINGLE);
    for (int i = 0; i < 5; i++) raise(early[i]), CHECK(caught[early[i]] == 1);
    signal(SIGALRM, greedy);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int fewest = 0; fewest < 100;) MPI_Allreduce((int[]){caught[SIGALRM]}, &fewest, 1, MPI_INT, MPI_MIN, WORLD);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    for (int i = 0; i < 200000; i++) { // garbage, whose collection must not signal the program
        MPI_Datatype type;
        MPI_Type_contiguous(i, MPI_INT, &type), MPI_Type_free(&type);
    }
    CHECK(caught[SIGURG] == 1 && usleep(1000) == 0);
}

// The library's threads must leave a signal to a program that waits for it.
static void masks(void) {
    sigset_t set;
    start(MPI_THREAD_SINGLE);
    sigemptyset(&set), sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    usleep(10000);
    CHECK(sigwaitinfo(&set, NULL) == SIGTERM);
}

static void *converse(void *tag) {
    int is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    exchange((intptr_t)tag, 100);
    return NULL;
}

static void threads(void) {
    pthread_t all[6];
    start(MPI_THREAD_MULTIPLE);
    for (int round = 0; round < 2; round++) {
        for (intptr_t i = 0; i < 6; i++) pthread_create(&all[i], NULL, converse, (void *)i);
        for (int i = 0; i < 6; i++) pthread_join(all[i], NULL);
    }
}

static void *take_signal(void *stack) {
    exchange(0, 1);
    raise(SIGUSR1);
    CHECK(sigaltstack(NULL, stack) == 0);
    return NULL;
}

static void thread_handler(void) {
    pthread_t thread;
    stack_t stack;
    start(MPI_THREAD_MULTIPLE);
    signal(SIGUSR1, greedy);
    pthread_create(&thread, NULL, take_signal, &stack), pthread_join(thread, NULL);
    CHECK(caught[SIGUSR1] == 1 && stack.ss_size == 8 << 20);
    CHECK(msync(stack.ss_sp, stack.ss_size, MS_ASYNC) == -1 && errno == ENOMEM);
}

static void *outlive(void *main_thread) {
    pthread_join((pthread_t)main_thread, NULL);
    usleep(100000);
    exchange(0, 1);
    finish();
    return NULL;
}

static void main_exits(void) {
    pthread_t thread;
    start(MPI_THREAD_MULTIPLE);
    pthread_create(&thread, NULL, outlive, (void *)pthread_self());
    pthread_exit(NULL);
}

static void wait_for_all(void) {
    siginfo_t info;
    start(MPI_THREAD_SINGLE);
    CHECK(syscall(SYS_wait4, -1, NULL, WNOHANG, NULL) == 0); // there is a plugin
    pid_t child = fork();
    if (!child) usleep(10000), _exit(0);
    CHECK(wait(NULL) == child);
    CHECK(wait(NULL) == -1 && errno == ECHILD);
    CHECK(waitpid(-1, NULL, 0) == -1 && wait3(NULL, 0, NULL) == -1 && wait4(-1, NULL, 0, NULL) == -1 && waitid(P_ALL, 0, &info, WEXITED) == -1);
}

static const char *mode;

static void give_up(int number) {
    printf("last words");
    if (!strcmp(mode, "interrupt-abort")) MPI_Abort(WORLD, number);
    if (!strcmp(mode, "interrupt-call")) MPI_Barrier(WORLD);
    MPI_Finalize();
    exit(!strcmp(mode, "interrupt-exit") ? 3 : 0);
}

static void interrupt(void) {
    start(MPI_THREAD_SINGLE);
    signal(SIGALRM, give_up);
    if (rank == 1) ualarm(200000, 0);
    MPI_Recv(&size, 1, MPI_INT, next, 0, WORLD, IGNORE);
}

static void failing_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    if (rank == 0) pause();
    MPI_Group_free(&group), MPI_Session_finalize(&session);
    printf("last words");
    exit(3);
}

// Sessions come and go without MPI_Init.
static void sessions(void) {
    for (int round = 0; round < 2; round++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        int got;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Bsend(&rank, 1, MPI_INT, 1 - rank, 0, comm);
        MPI_Recv(&got, 1, MPI_INT, 1 - rank, 0, comm, IGNORE);
        CHECK(got == 1 - rank);
        MPI_Comm_free(&comm), MPI_Group_free(&group), MPI_Session_finalize(&session);
    }
    if (rank == 0) puts("ok");
    exit(0);
}

static void reap(int number) {
    int saved = errno;
    while (number && waitpid(-1, NULL, WNOHANG) > 0) continue;
    errno = saved;
}

static void ignore_children(void) { signal(SIGCHLD, SIG_IGN), start(MPI_THREAD_SINGLE); }
static void reap_children(void) { signal(SIGCHLD, reap), start(MPI_THREAD_SINGLE); }

static void limits(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 256;
    setrlimit(RLIMIT_NOFILE, &files);
    start(MPI_THREAD_SINGLE);
    getrlimit(RLIMIT_NOFILE, &files);
    CHECK(files.rlim_cur == 256);
}

static void set_variable(void) {
    MPI_Get_version(&rank, &size); // Go takes its copy of the environment
    setenv("OMPI_MCA_btl", "no_such_btl", 1);
    start(MPI_THREAD_SINGLE);
}

int main(int argc, char **argv) {
    struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"fork-first", fork_first}, {"children", children}, {"call-in-child", call_in_child}, {"handlers", handlers},
                 {"masks", masks}, {"threads", threads}, {"sessions", sessions}, {"ignore-children", ignore_children},
                 {"reap-children", reap_children}, {"limits", limits}, {"setenv", set_variable}, {"thread-handler", thread_handler},
                 {"main-exits", main_exits}, {"wait-for-all", wait_for_all}, {"failing-session", failing_session},
                 {"interrupt-exit", interrupt}, {"interrupt-success", interrupt}, {"interrupt-abort", interrupt}, {"interrupt-call", interrupt}};
    mode = argv[argc - 1];
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(modes[i].name, mode)) modes[i].run();
    exchange(99, 10);
    return finish();
}
