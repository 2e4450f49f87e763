//go:build libmpi

// A forked child must have memory of its own, as it was at the fork, even where
// the parent's is shared with other ranks. So the parent copies such memory just
// before the fork, and the child puts the copy in its place.
//
// The memory is read by raw system calls, since AddressSanitizer checks what goes
// through libc.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

// A region is a shared mapping of part of a file.
static struct region {
    char *begin, *snapshot;
    size_t length;
    int file;
    off_t offset;
    struct region *next;
} *regions;

// The lock is held from before a fork until after it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int gomca_unshare_at_fork(uintptr_t begin, size_t length, int file, size_t offset) {
    struct region *r = malloc(sizeof *r);
    if (!r) return ENOMEM;
    pthread_mutex_lock(&lock);
    *r = (struct region){.begin = (char *)begin, .length = length, .file = file, .offset = offset, .next = regions};
    regions = r;
    pthread_mutex_unlock(&lock);
    return 0;
}

// next_data finds the first run of data at or after *from, and reports whether
// there is one. Holes are skipped, so that untouched memory costs nothing.
static bool next_data(const struct region *r, off_t *from, off_t *to) {
    off_t end = r->offset + r->length;
    off_t data = lseek(r->file, *from, SEEK_DATA);
    if (data < 0 && errno == ENXIO) return false;
    off_t hole = data < 0 ? -1 : lseek(r->file, data, SEEK_HOLE);
    if (data >= 0) *from = data;
    *to = hole < 0 || hole > end ? end : hole;
    return *from < end;
}

static size_t bytes_in_use(void) {
    size_t total = 0;
    for (const struct region *r = regions; r; r = r->next)
        for (off_t from = r->offset, to; next_data(r, &from, &to); from = to) total += to - from;
    return total;
}

static size_t bytes_available(void) {
    char text[512] = "";
    int file = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
    if (file < 0) return SIZE_MAX;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    const char *line = length > 0 ? strstr(text, "MemAvailable:") : NULL;
    return line ? strtoull(line + strlen("MemAvailable:"), NULL, 10) << 10 : SIZE_MAX;
}

// snapshot returns NULL if it fails.
static char *snapshot(const struct region *r) {
    char *copy = mmap(NULL, r->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) return NULL;
    for (off_t from = r->offset, to; next_data(r, &from, &to);) {
        ssize_t n = syscall(SYS_pread64, r->file, copy + (from - r->offset), to - from, from);
        if (n <= 0) {
            munmap(copy, r->length);
            return NULL;
        }
        from += n;
    }
    return copy;
}

static void before_fork(void) {
    int saved = errno;
    pthread_mutex_lock(&lock);
    // A copy that does not fit would have the kernel kill the job, often for a child that only calls exec.
    bool fits = regions && bytes_in_use() < bytes_available() / 2;
    for (struct region *r = regions; r; r = r->next) r->snapshot = fits ? snapshot(r) : NULL;
    errno = saved;
}

static void in_parent(void) {
    for (const struct region *r = regions; r; r = r->next)
        if (r->snapshot) munmap(r->snapshot, r->length);
    pthread_mutex_unlock(&lock);
}

// Without a snapshot the child's writes still stay its own, but it sees the
// parent's later writes to pages that it has not written itself.
static bool make_private(const struct region *r) {
    if (r->snapshot) return mremap(r->snapshot, r->length, r->length, MREMAP_MAYMOVE | MREMAP_FIXED, r->begin) != MAP_FAILED;
    return mmap(r->begin, r->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, r->file, r->offset) != MAP_FAILED;
}

static void in_child(void) {
    for (const struct region *r = regions; r; r = r->next) {
        if (!make_private(r)) {
            dprintf(STDERR_FILENO, "gomca: a forked child cannot have its own copy of the program's memory: is memory short?\n");
            _exit(1);
        }
    }
    regions = NULL;
    pthread_mutex_unlock(&lock);
}

// Being first, these run closest to the fork, inside the program's own handlers.
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }
