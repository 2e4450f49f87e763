//go:build libmpi

// Keeps Go's threads from interrupting the program, and from holding up a process whose main ends by pthread_exit.
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

static atomic_int begun, ended; // of the library's threads

// Go's monitor takes a return to C for a system call that blocks. It wakes every 20 µs to
// take the caller's processor away, on the CPU where the program computes. Timer slack lets
// each of its sleeps last this long, and gomcaCallers sees to it that nobody needs that processor.
enum { MONITOR_SLACK_NS = 100 * 1000 * 1000 };
// The runtime's first thread runs its main goroutine, which starts the monitor before all else.
enum { MONITOR_THREAD = 1 };

struct task {
    void *(*run)(void *), *argument;
    long slack;
};

// A thread would inherit the slack of the monitor, if that starts it.
static long next_slack(void) {
    static atomic_int created;
    static long programs;
    int number = created++;
    if (number == 0) programs = prctl(PR_GET_TIMERSLACK);
    return number == MONITOR_THREAD ? MONITOR_SLACK_NS : programs;
}

static void *run_counted(void *given) {
    struct task task = *(struct task *)given;
    free(given);
    gomca_thread = GOMCA_INSIDE;
    if (task.slack > 0) prctl(PR_SET_TIMERSLACK, task.slack);
    begun++;
    void *result = task.run(task.argument);
    ended++;
    return result;
}

// The linker sends the library's own calls of pthread_create here.
extern __typeof__(pthread_create) __real_pthread_create __attribute__((weak));

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    struct task *task = malloc(sizeof *task);
    if (!task) return EAGAIN;
    *task = (struct task){run, argument, next_slack()};
    int error = __real_pthread_create(thread, attributes, run_counted, task);
    if (error) free(task);
    return error;
}

int gomca_program_threads(void) {
    char text[4096] = "";
    int own = begun; // read before the kernel's count, and ended after, so that it is never too high
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return INT_MAX;
    size_t length = fread(text, 1, sizeof text - 1, status);
    fclose(status);
    const char *threads = length ? strstr(text, "\nThreads:") : NULL;
    if (!threads) return INT_MAX;
    // The kernel still counts a main thread that has ended, and shows it as a zombie.
    return atoi(threads + strlen("\nThreads:")) - (own - ended) - (strstr(text, "\nState:\tZ") != NULL);
}

static void *exit_after_program(void *unused) {
    while (gomca_program_threads() != 0) usleep(20000);
    gomca_thread = GOMCA_NEW; // exit handlers may call the library
    exit(0);
}

static void main_ends(void *unused) {
    pthread_t watcher;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    __wrap_pthread_create(&watcher, NULL, exit_after_program, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void enter_child(void) { begun = ended = 0; }

__attribute__((constructor)) static void watch_main(void) {
    pthread_key_t key;
    if (syscall(SYS_gettid) != getpid() || pthread_key_create(&key, main_ends)) return;
    pthread_setspecific(key, "main");
    pthread_atfork(NULL, NULL, enter_child);
}
