//go:build libmpi

#define _GNU_SOURCE
#include "guest.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "_cgo_export.h"

int gomca_running;

static int forked, argument_count;
static char **arguments;

// Go's own constructor, which start.ld has set aside.
extern void (*const gomca_go_start)(int, char **) __attribute__((weak, visibility("hidden")));

__attribute__((constructor)) static void keep_arguments(int argc, char **argv) { argument_count = argc, arguments = argv; }

// Go reads its arguments, its environment and an auxiliary vector, here empty,
// from one array. Without preemption by signal it interrupts no system call.
static char **start_vector(void) {
    int variables = 0;
    while (environ && environ[variables]) variables++;
    char **vector = calloc(argument_count + variables + 5, sizeof *vector), **next = vector;
    const char *debug = getenv("GODEBUG");
    for (int i = 0; i < argument_count; i++) *next++ = strdup(arguments[i] ? arguments[i] : "");
    next++;
    if (asprintf(next++, "GODEBUG=asyncpreemptoff=1,%s", debug ? debug : "") < 0) abort();
    for (int i = 0; i < variables; i++) *next++ = strdup(environ[i]);
    return vector;
}

// A handler that interrupts Go must not run on the small stack of a goroutine,
// so every handler asks for the alternate one.
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!action) return __sigaction(number, action, old);
    struct sigaction on_stack = *action;
    on_stack.sa_flags |= SA_ONSTACK;
    return __sigaction(number, &on_stack, old);
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = flags};
    return sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

sighandler_t signal(int number, sighandler_t handler) { return set_handler(number, handler, SA_RESTART); }

// This is signal in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) { return set_handler(number, handler, SA_RESETHAND | SA_NODEFER); }

// Go would give the thread an alternate stack of only 32 KiB.
static void give_signal_stack(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return;
    stack = (stack_t){.ss_size = 8 << 20};
    if ((stack.ss_sp = malloc(stack.ss_size))) sigaltstack(&stack, NULL);
}

// A launcher's pipe would make stdout wait for a full buffer, and what is in that
// is lost when another process ends the job. A buffer of one byte means none.
static void flush_each_line(void) {
    struct stat out;
    if (fstat(STDOUT_FILENO, &out) || S_ISREG(out.st_mode) || __fbufsize(stdout) == 1) return;
    fflush(stdout);
    setlinebuf(stdout);
}

static void enter_child(void) { gomca_running = 0, forked = 1; }

static void at_exit(void) {
    if (gomca_running) gomcaExiting();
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
    give_signal_stack();
    flush_each_line();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);

    gomca_go_start(argument_count, start_vector());
    gomcaStarted();

    for (int i = 0; i < TAKEN && !getenv("GOTRACEBACK"); i++) sigaction(taken[i], &actions[i], NULL);
    setrlimit(RLIMIT_NOFILE, &files);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_atfork(NULL, NULL, enter_child);
    atexit(at_exit);
    __atomic_store_n(&gomca_running, 1, __ATOMIC_RELEASE);
}

void gomca_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked) {
        fputs("gomca: a forked child cannot communicate: fork before the first call of the library, or exec in the child\n", stderr);
        _exit(1);
    }
    pthread_once(&once, start);
}
