//go:build libmpi

// The executable's global and static variables become symmetric when their pages
// are replaced by a copy in the PE's shared segment.
//
// The pages are read by hand or by raw system calls, since AddressSanitizer checks
// what goes through libc, and the gaps between variables would alarm it.

#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"
#include "shmem_glue.h"

// The pages of each loaded segment, from the first that stays writable. Most
// executables have one; large data adds more, with constants between them.
enum { MAX_PIECES = 8 };
static struct piece {
    char *begin, *end;
    bool writable;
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

// Another thread's store between the copy and the new mapping would be lost. So
// pages are read-only while they move, and a store waits in this handler.
static struct sigaction earlier_action;
static atomic_bool moving;
static GOMCA_THREAD_LOCAL bool retried; // the handler cannot tell at once whether a fault came from the move

static void hold_store(int number, siginfo_t *info, void *context) {
    char *address = info->si_addr;
    bool ours = info->si_code == SEGV_ACCERR && address >= pieces[0].begin && address < pieces[piece_count - 1].end;
    if (ours && !retried) {
        while (moving) sched_yield();
        retried = true;
        return;
    }
    sigaction(SIGSEGV, &earlier_action, NULL);
    if (info->si_code <= 0) raise(SIGSEGV); // a real fault comes again by itself
}

// Zero pages stay holes in the file, so a large array takes no memory until it is used.
static bool move(char *begin, char *end, bool writable) {
    if (writable && mprotect(begin, end - begin, PROT_READ)) return false;
    for (char *at = begin; at < end; at += page)
        if (!is_zero(at) && syscall(SYS_pwrite64, segment_file, at, page, offset_of(at)) != page) return false;
    return !writable || mmap(begin, end - begin, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, segment_file, offset_of(begin)) != MAP_FAILED;
}

// share returns an errno. Small steps keep each page read-only only briefly.
static int share(const struct piece *p) {
    enum { STEP = 1 << 20 };
    for (char *at = p->begin; at < p->end; at += STEP) {
        char *end = p->end - at > STEP ? at + STEP : p->end;
        if (move(at, end, p->writable)) continue;
        int error = errno ? errno : EIO;
        if (p->writable) mprotect(at, end - at, PROT_READ | PROT_WRITE);
        return error;
    }
    return 0;
}

// osh_share_variables returns an errno. The file must stay open.
int osh_share_variables(int file, size_t offset) {
    segment_file = file, segment_offset = offset;
    sigset_t all, mask; // a handler on this thread would wait for itself
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    moving = true;
    // The handler stays, since a thread may take its fault some time after the move.
    // So a stack overflow comes here first, and needs the signal stack.
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = hold_store, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK}, &earlier_action);
    int error = 0;
    for (int i = 0; i < piece_count && !error; i++) error = share(&pieces[i]);
    moving = false;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    for (const struct piece *p = pieces; p < pieces + piece_count && !error; p++)
        if (p->writable) error = gomca_unshare_at_fork((uintptr_t)p->begin, length_of(p), file, offset_of(p->begin));
    return error;
}
