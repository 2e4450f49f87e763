//go:build libmpi

#define _GNU_SOURCE
#include "guest.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// Go exports these.
void gomcaStarted(void);
void gomcaExiting(void);
void gomcaCallers(int threads);

int gomca_running;
GOMCA_THREAD_LOCAL volatile int gomca_thread;

static int forked, argument_count;
static char **arguments;

// Go's own constructor, which start.ld has set aside.
extern void (*const gomca_go_start)(int, char **) __attribute__((weak, visibility("hidden")));

__attribute__((constructor)) static void keep_arguments(int argc, char **argv) { argument_count = argc, arguments = argv; }

// Go looks for a string's end 32 bytes at a time, which a memory checker would report.
enum { OVERREAD = 32 };

static char *padded(const char *first, const char *second) {
    char *text = calloc(strlen(first) + strlen(second) + 1 + OVERREAD, 1);
    if (!text) abort();
    return strcat(strcpy(text, first), second);
}

// Go reads its arguments, its environment and an auxiliary vector, here empty,
// from one array. Without preemption by signal it interrupts no system call.
static char **start_vector(void) {
    int variables = 0;
    while (environ && environ[variables]) variables++;
    char **vector = calloc(argument_count + variables + 5, sizeof *vector), **next = vector;
    const char *debug = getenv("GODEBUG");
    for (int i = 0; i < argument_count; i++) *next++ = padded("", arguments[i] ? arguments[i] : "");
    next++;
    *next++ = padded("GODEBUG=asyncpreemptoff=1,", debug ? debug : "");
    for (int i = 0; i < variables; i++) *next++ = padded("", environ[i]);
    return vector;
}

// A launcher's pipe would make stdout wait for a full buffer, and what is in that
// is lost when another process ends the job. A buffer of one byte means none.
static void flush_each_line(void) {
    struct stat out;
    if (fstat(STDOUT_FILENO, &out) || S_ISREG(out.st_mode) || __fbufsize(stdout) == 1) return;
    fflush(stdout);
    setlinebuf(stdout);
}

static void enter_child(void) { gomca_running = 0, forked = 1, gomca_thread = GOMCA_NEW; }

static void at_exit(int status, void *unused) {
    if (gomca_exits_in_order(status)) gomca_enter(), gomcaExiting(), gomca_leave();
}

static atomic_int callers; // the living threads that have called the library
static pthread_key_t caller;

static void caller_ends(void *unused) { callers--; }

static void count_caller(void) {
    if (pthread_getspecific(caller)) return;
    pthread_setspecific(caller, "counted");
    gomcaCallers(++callers);
}

// Go takes some signals, raises the limit of open files, and gives its threads
// the caller's signal mask. The program gets the first two back, and those
// threads take none of its signals.
static void start(void) {
    static const int taken[] = {SIGSEGV, SIGBUS, SIGFPE, SIGURG};
    enum { TAKEN = sizeof taken / sizeof *taken };
    struct sigaction actions[TAKEN];
    struct rlimit files;
    sigset_t all, mask;
    for (int i = 0; i < TAKEN; i++) sigaction(taken[i], NULL, &actions[i]);
    getrlimit(RLIMIT_NOFILE, &files);
    flush_each_line();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);

    pthread_key_create(&caller, caller_ends);
    gomca_valgrind_before_start();
    gomca_go_start(argument_count, start_vector());
    count_caller(); // with the signals blocked, as it may start threads
    gomcaStarted();
    gomca_valgrind_after_start();

    for (int i = 0; i < TAKEN && !getenv("GOTRACEBACK"); i++) sigaction(taken[i], &actions[i], NULL);
    setrlimit(RLIMIT_NOFILE, &files);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_atfork(NULL, NULL, enter_child);
    on_exit(at_exit, NULL);
    __atomic_store_n(&gomca_running, 1, __ATOMIC_RELEASE);
}

// gomca_quit ends the process without Go, and the launcher then ends the job.
void gomca_quit(int status, const char *why) {
    fflush(NULL);
    if (why) fprintf(stderr, "gomca: %s\n", why);
    _exit(status && status % 256 == 0 ? 1 : status);
}

// gomca_admit prepares a thread for its first call, or refuses a call.
void gomca_admit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked) {
        fputs("gomca: a forked child cannot communicate: fork before the first call of the library, or exec in the child\n", stderr);
        _exit(1);
    }
    if (gomca_interrupted()) gomca_quit(1, "a signal handler interrupted the library and called it again: it may only finalize, abort or exit");
    gomca_thread = GOMCA_INSIDE;
    gomca_give_signal_stack();
    pthread_once(&once, start);
    count_caller();
}
