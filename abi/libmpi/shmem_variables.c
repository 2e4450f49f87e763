//go:build libmpi

// The executable's global and static variables become symmetric when their pages
// are replaced by a copy in the PE's shared segment.
//
// The pages are read by hand or by raw system calls, since AddressSanitizer checks
// what goes through libc, and the gaps between variables would alarm it.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shmem_glue.h"

// The pages of each loaded segment, from the first that stays writable. Most
// executables have one; large data adds more, with constants between them.
enum { MAX_PIECES = 8 };
static struct piece {
    char *begin, *end;
    bool writable, shared;
} pieces[MAX_PIECES];
static int piece_count, segment_file;
static size_t segment_offset, page;

static char *page_of(uintptr_t address) { return (char *)(address & -page); }

static size_t length_of(const struct piece *p) { return p->end - p->begin; }

static off_t offset_of(const char *address) { return segment_offset + (address - pieces[0].begin); }

static int list_pieces(struct dl_phdr_info *program, size_t size, void *unused) {
    const ElfW(Phdr) *first = program->dlpi_phdr, *end = first + program->dlpi_phnum;
    char *sealed = NULL; // the loader has made what is below read-only
    for (const ElfW(Phdr) *h = first; h < end; h++)
        if (h->p_type == PT_GNU_RELRO) sealed = page_of(program->dlpi_addr + h->p_vaddr + h->p_memsz);
    for (const ElfW(Phdr) *h = first; h < end && piece_count < MAX_PIECES; h++) {
        uintptr_t address = program->dlpi_addr + h->p_vaddr;
        struct piece p = {page_of(address), page_of(address + h->p_memsz + page - 1), h->p_flags & PF_W};
        if (p.begin < sealed) p.begin = sealed;
        if (h->p_type == PT_LOAD && p.begin < p.end && (p.writable || piece_count > 0)) pieces[piece_count++] = p;
    }
    while (piece_count > 0 && !pieces[piece_count - 1].writable) piece_count--;
    return 1; // the first object is the executable
}

void *osh_find_variables(size_t *length) {
    if (!page) {
        page = getpagesize();
        dl_iterate_phdr(list_pieces, NULL);
    }
    *length = piece_count ? pieces[piece_count - 1].end - pieces[0].begin : 0;
    return pieces[0].begin;
}

static bool is_zero(const char *at) {
    uint64_t any = 0;
    for (const uint64_t *word = (const uint64_t *)at; word < (const uint64_t *)(at + page) && !any; word += 4) any = word[0] | word[1] | word[2] | word[3];
    return !any;
}

// Zero pages stay holes in the file, so a large array takes no memory until it is used.
static bool share(struct piece *p) {
    for (char *at = p->begin; at < p->end; at += page)
        if (!is_zero(at) && syscall(SYS_pwrite64, segment_file, at, page, offset_of(at)) != page) return false;
    if (p->writable) p->shared = mmap(p->begin, length_of(p), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, segment_file, offset_of(p->begin)) != MAP_FAILED;
    return p->shared == p->writable;
}

// osh_share_variables returns an errno.
int osh_share_variables(int file, size_t offset) {
    segment_file = fcntl(file, F_DUPFD_CLOEXEC, 3), segment_offset = offset;
    if (segment_file < 0) return errno;
    sigset_t all, mask; // what a handler stored meanwhile would be lost
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int error = 0;
    for (int i = 0; i < piece_count && !error; i++) error = share(&pieces[i]) ? 0 : errno ? errno : EIO;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

// A child must have variables of its own, as they were at the fork. So the parent
// copies them first, and the child puts the copy in their place.
static __thread char *snapshots[MAX_PIECES];

static char *snapshot(const struct piece *p) {
    char *copy = mmap(NULL, length_of(p), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    off_t begin = offset_of(p->begin), end = offset_of(p->end);
    for (off_t at = begin; copy != MAP_FAILED && at < end;) {
        off_t data = lseek(segment_file, at, SEEK_DATA);
        if (data >= end || (data < 0 && errno == ENXIO)) break;
        off_t hole = lseek(segment_file, data, SEEK_HOLE);
        ssize_t n = syscall(SYS_pread64, segment_file, copy + (data - begin), (hole < end ? hole : end) - data, data);
        if (n <= 0) return munmap(copy, length_of(p)), MAP_FAILED;
        at = data + n;
    }
    return copy;
}

static void before_fork(void) {
    for (int i = 0; i < piece_count; i++)
        if (pieces[i].shared) snapshots[i] = snapshot(&pieces[i]);
}

static void in_parent(void) {
    for (int i = 0; i < piece_count; i++)
        if (pieces[i].shared && snapshots[i] != MAP_FAILED) munmap(snapshots[i], length_of(&pieces[i]));
}

static void in_child(void) {
    for (struct piece *p = pieces; p < pieces + piece_count; p++) {
        if (p->shared && mremap(snapshots[p - pieces], length_of(p), length_of(p), MREMAP_MAYMOVE | MREMAP_FIXED, p->begin) == MAP_FAILED) {
            dprintf(STDERR_FILENO, "gomca: a forked child cannot have its own copy of the program's variables: is memory short?\n");
            _exit(1);
        }
        p->shared = false;
    }
}

// Being first, these run closest to the fork, inside the program's own handlers.
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }
