//go:build libmpi

// Keeps a wait for any child from waiting for the plugins. Signal handlers call all of this.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#ifndef GOMCA_LAYER // the layer of another ABI has a copy of this file, and uses the core's variable
int gomca_spawner;
#endif

static __typeof__(wait4) *real_wait4;
static __typeof__(waitid) *real_waitid;

__attribute__((constructor)) static void find_real(void) { real_wait4 = dlsym(RTLD_NEXT, "wait4"), real_waitid = dlsym(RTLD_NEXT, "waitid"); }

static int has_children(int threads, const char *thread) {
    char path[32], first;
    strcpy(stpcpy(path, thread), "/children");
    int file = openat(threads, path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    int found = read(file, &first, 1) == 1;
    close(file);
    return found;
}

// only_plugins sets errno to ECHILD if there are plugins and no other children.
static int only_plugins(void) {
    if (!gomca_running || !gomca_spawner) return 0;
    _Alignas(struct dirent64) char entries[1024];
    int saved = errno, plugins = 0, others = 0, threads = open("/proc/self/task", O_RDONLY | O_CLOEXEC);
    for (long length; !others && (length = syscall(SYS_getdents64, threads, entries, sizeof entries)) > 0;)
        for (char *next = entries; next < entries + length; next += ((struct dirent64 *)next)->d_reclen) {
            const char *thread = ((struct dirent64 *)next)->d_name;
            if (*thread != '.' && has_children(threads, thread)) *(atoi(thread) == gomca_spawner ? &plugins : &others) = 1;
        }
    if (threads >= 0) close(threads);
    errno = plugins && !others ? ECHILD : saved;
    return plugins && !others;
}

// A plugin leads a process group of its own, so no other kind of wait can match it.
static pid_t wait_for(pid_t child, int *status, int options, struct rusage *usage) {
    if (!real_wait4) find_real(); // for an earlier constructor
    return child == -1 && only_plugins() ? -1 : real_wait4(child, status, options, usage);
}

pid_t wait(int *status) { return wait_for(-1, status, 0, NULL); }
pid_t waitpid(pid_t child, int *status, int options) { return wait_for(child, status, options, NULL); }
pid_t wait3(int *status, int options, struct rusage *usage) { return wait_for(-1, status, options, usage); }
pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) { return wait_for(child, status, options, usage); }

int waitid(idtype_t type, id_t id, siginfo_t *info, int options) {
    if (!real_waitid) find_real();
    return type == P_ALL && only_plugins() ? -1 : real_waitid(type, id, info, options);
}
