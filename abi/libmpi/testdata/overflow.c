// Loads the library with dlopen, and catches a stack overflow after shmem_init.
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

static int descend(volatile char *above) {
    volatile char frame[1024] = {*above};
    return *above ? descend(frame) + frame[1] : 0;
}

int main(int argc, char **argv) {
    enum { STACK = 1 << 20 };
    setrlimit(RLIMIT_STACK, &(struct rlimit){STACK, STACK});
    sigaltstack(&(stack_t){.ss_sp = malloc(STACK), .ss_size = STACK}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    if (!library) return 1;
    void (*init)(void) = dlsym(library, "shmem_init");
    void (*finalize)(void) = dlsym(library, "shmem_finalize");
    init();
    if (!sigsetjmp(recovery, 1)) return descend(&(char){1});
    puts("caught");
    finalize();
}
