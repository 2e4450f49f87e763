//go:build libmpi

#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "shmem_glue.h"

static int my_pe, n_pes; // n_pes is 0 before shmem_init

static void finalize_at_exit(int status, void *unused) {
    DESCRIBE(exit, BYTES(0));
    if (gomca_exits_in_order(status)) osh_FinalizeAll(R);
}

// Without routes every access goes to Go, which a child is refused.
static void enter_child(void) { memset(osh_direct.routes, 0, sizeof osh_direct.routes); }

void osh_init(osh_call r) {
    osh_Init(r);
    if (n_pes) return;
    my_pe = osh_PE(r), n_pes = osh_NPEs(r);
    pthread_atfork(NULL, NULL, enter_child);
    on_exit(finalize_at_exit, NULL);
}

int osh_my_pe(osh_call r) { return n_pes ? my_pe : osh_PE(r); }

int osh_n_pes(osh_call r) { return n_pes ? n_pes : osh_NPEs(r); }

void osh_global_exit(osh_call r, int status) {
    if (gomca_interrupted()) gomca_quit(status, NULL);
    fflush(NULL);
    osh_GlobalExit(r, status);
    __builtin_unreachable();
}
