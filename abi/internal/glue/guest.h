// What lets Go's runtime live in a C process.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GOMCA_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

extern int gomca_running; // Go has started, in this very process
extern int gomca_spawner; // the thread whose children are the plugins, or 0

// Where this thread is. Only a signal handler can find it inside Go, which it must not enter again.
enum { GOMCA_NEW, GOMCA_OUTSIDE, GOMCA_INSIDE };
extern GOMCA_THREAD_LOCAL volatile int gomca_thread;

void gomca_admit(void);
void gomca_give_signal_stack(void);
// gomca_program_threads counts the threads that are not Go's. It errs upwards.
int gomca_program_threads(void);
void gomca_valgrind_before_start(void);
void gomca_valgrind_after_start(void);
_Noreturn void gomca_quit(int status, const char *why);

// gomca_unshare_at_fork gives forked children their own copy of a shared mapping of
// a file. Both must last as long as the process. It returns an errno.
int gomca_unshare_at_fork(uintptr_t begin, size_t length, int file, size_t offset);

static inline int gomca_interrupted(void) { return gomca_thread == GOMCA_INSIDE; }

// These two go around every call of a Go function.
static inline void gomca_enter(void) {
    if (__builtin_expect(gomca_thread != GOMCA_OUTSIDE, 0)) gomca_admit();
    gomca_thread = GOMCA_INSIDE;
}

static inline void gomca_leave(void) { gomca_thread = GOMCA_OUTSIDE; }

// A program that fails must not wait for the others as it exits.
static inline int gomca_exits_in_order(int status) { return status == 0 && gomca_running && !gomca_interrupted(); }
