//go:build libmpi

// A forked child must have memory of its own, as it was at the fork, even where
// the parent's is shared with other ranks. So the parent copies such memory just
// before the fork, and the child puts the copy in its place. Of a region that is too
// large to copy, the child gets the two ends, and dies if it touches the rest.
//
// The memory is read by raw system calls, since AddressSanitizer checks what goes
// through libc.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

// The ends of the executable's variables hold what a child needs to call exec: the
// linker's tables, libc's variables, and the small ones around the large arrays.
enum { END_LENGTH = 4 << 20 };

// A snapshot is a private copy of part of a region, or has no length.
struct snapshot {
    char *copy;
    size_t start, length;
};

// A region is a shared mapping of part of a file.
static struct region {
    char *begin;
    size_t length;
    int file;
    off_t offset;
    struct snapshot head, tail; // the head is usually the whole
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

// next_data finds the first run of data from *from to end, and reports whether
// there is one. Holes are skipped, so that untouched memory costs nothing.
static bool next_data(const struct region *r, off_t end, off_t *from, off_t *to) {
    off_t data = lseek(r->file, *from, SEEK_DATA);
    if (data < 0 && errno == ENXIO) return false;
    off_t hole = data < 0 ? -1 : lseek(r->file, data, SEEK_HOLE);
    if (data >= 0) *from = data;
    *to = hole < 0 || hole > end ? end : hole;
    return *from < end;
}

static size_t bytes_in_use(const struct region *r) {
    size_t total = 0;
    for (off_t from = r->offset, to; next_data(r, r->offset + r->length, &from, &to); from = to) total += to - from;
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

static void drop(struct snapshot *s) {
    if (s->length) munmap(s->copy, s->length);
    *s = (struct snapshot){0};
}

// take_snapshot returns one of no length if it fails.
static struct snapshot take_snapshot(const struct region *r, size_t start, size_t length) {
    struct snapshot s = {mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), start, length};
    if (s.copy == MAP_FAILED) return (struct snapshot){0};
    off_t first = r->offset + start;
    for (off_t from = first, to; next_data(r, first + length, &from, &to);) {
        ssize_t n = syscall(SYS_pread64, r->file, s.copy + (from - first), to - from, from);
        if (n <= 0) {
            drop(&s);
            break;
        }
        from += n;
    }
    return s;
}

static void before_fork(void) {
    int saved = errno;
    pthread_mutex_lock(&lock);
    // A copy that does not fit would have the kernel kill the job, often for a child that only calls exec.
    size_t room = regions ? bytes_available() / 2 : 0;
    for (struct region *r = regions; r; r = r->next) {
        size_t used = bytes_in_use(r);
        bool small = r->length <= 2 * END_LENGTH;
        if (small || used < room) r->head = take_snapshot(r, 0, r->length);
        if (r->head.length) {
            room -= used < room ? used : room;
        } else if (!small) {
            size_t tail = (r->length - END_LENGTH) & -(size_t)getpagesize();
            r->head = take_snapshot(r, 0, END_LENGTH);
            r->tail = take_snapshot(r, tail, r->length - tail);
        }
    }
    errno = saved;
}

static void in_parent(void) {
    for (struct region *r = regions; r; r = r->next) {
        drop(&r->head);
        drop(&r->tail);
    }
    pthread_mutex_unlock(&lock);
}

// In a child, these are the parent's regions, and its action for SIGSEGV.
static const struct region *inherited;
static struct sigaction earlier_action;

static bool is_missing(const char *address) {
    for (const struct region *r = inherited; r; r = r->next)
        if (address >= r->begin + r->head.length && address < r->begin + r->tail.start) return true;
    return false;
}

static void explain_fault(int number, siginfo_t *info, void *context) {
    static const char text[] = "gomca: a forked child touched shared memory that was too large to copy at the fork: "
                               "free some memory first, or use posix_spawn\n";
    if (info->si_code > 0 && is_missing(info->si_addr)) {
        syscall(SYS_write, STDERR_FILENO, text, sizeof text - 1);
        earlier_action = (struct sigaction){.sa_handler = SIG_DFL};
    }
    sigaction(SIGSEGV, &earlier_action, NULL);
    if (info->si_code <= 0) raise(SIGSEGV); // a real fault comes again by itself
}

static bool put_in_place(const struct region *r, const struct snapshot *s) {
    return s->length && mremap(s->copy, s->length, s->length, MREMAP_MAYMOVE | MREMAP_FIXED, r->begin + s->start) != MAP_FAILED;
}

// What was not copied must be out of reach, or the child would see the parent's later writes.
static bool make_private(const struct region *r) {
    if (!put_in_place(r, &r->head)) return false;
    if (r->head.length == r->length) return true;
    if (!put_in_place(r, &r->tail)) return false;
    size_t missing = r->tail.start - r->head.length;
    return !missing || mmap(r->begin + r->head.length, missing, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void in_child(void) {
    bool partial = false;
    for (const struct region *r = regions; r; r = r->next) {
        if (!make_private(r)) {
            dprintf(STDERR_FILENO, "gomca: a forked child cannot have its own copy of the program's memory: is memory short?\n");
            _exit(1);
        }
        partial |= r->tail.length > 0;
    }
    if (partial) {
        inherited = regions;
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = explain_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, &earlier_action);
    }
    regions = NULL;
    pthread_mutex_unlock(&lock);
}

// Being first, these run closest to the fork, inside the program's own handlers.
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }
