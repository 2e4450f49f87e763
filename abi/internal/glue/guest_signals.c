//go:build libmpi

// Gives the program's signal handlers a stack to run on.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "guest.h"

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

enum { GUARD = 64 << 10, STACK = 8 << 20 };
static pthread_key_t own_stack;

static void take_signal_stack(void *mapping) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (stack.ss_sp == (char *)mapping + GUARD && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL)) return;
    munmap(mapping, GUARD + STACK);
    if (!gomca_interrupted()) gomca_thread = GOMCA_NEW; // another destructor may still call
}

static void make_key(void) { pthread_key_create(&own_stack, take_signal_stack); }

// Go would give the thread an alternate stack of only 32 KiB.
void gomca_give_signal_stack(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    stack_t stack;
    if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return;
    char *mapping = mmap(NULL, GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return;
    mprotect(mapping, GUARD, PROT_NONE);
    pthread_once(&once, make_key);
    pthread_setspecific(own_stack, mapping);
    sigaltstack(&(stack_t){.ss_sp = mapping + GUARD, .ss_size = STACK}, NULL);
}
