//go:build libmpi

// Tells Valgrind what it needs to know of Go, so that it reports only the program's errors.
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

// Valgrind's client requests, whose numbers are part of its ABI.
enum {
    RUNNING_ON_VALGRIND = 0x1001,
    CHANGE_OPTION = 0x1203,
    REGISTER_STACK = 0x1501,
    CHECK_ADDRESSES = ('M' << 24 | 'C' << 16) + 13,
    IGNORE_ADDRESSES = ('M' << 24 | 'C' << 16) + 14,
};

// These instructions change nothing on a real processor, where the result is 0.
static uintptr_t ask(uintptr_t request, uintptr_t a, uintptr_t b) {
    volatile uintptr_t words[6] = {request, a, b};
#if defined __x86_64__
    uintptr_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(result) : "a"(words) : "cc", "memory");
    return result;
#elif defined __aarch64__
    register uintptr_t result __asm__("x3") = 0;
    register volatile uintptr_t *given __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61; orr x10, x10, x10"
                     : "+r"(result) : "r"(given) : "cc", "memory");
    return result;
#else
    return 0;
#endif
}

static int under_valgrind;

static void set_option(const char *option) { ask(CHANGE_OPTION, (uintptr_t)option, 0); }

// suppress hides errors that arise in the library's own code. Each is a word of the list, after the prefix.
static void suppress(const char *prefix, const char *list) {
    int file = memfd_create("suppressions", MFD_CLOEXEC);
    if (file < 0) return;
    for (int length; (length = strcspn(list, " ")) > 0; list += length + (list[length] == ' '))
        dprintf(file, "{\ngomca\nMemcheck:%s%.*s\nobj:*/libmpi_abi.so*\n}\n", prefix, length, list);
    char option[64];
    snprintf(option, sizeof option, "--suppressions=/proc/self/fd/%d", file);
    set_option(option);
    close(file);
}

// Memcheck checks what these arguments point to even in memory that it has been told to
// ignore, and a suppression has to spell each of them.
static const char system_call_arguments[] =
    "read(buf) write(buf) pread64(buf) pwrite64(buf) getdents64(dirp) getcwd(buf) chdir(path) "
    "openat(filename) fstat(buf) fstatat(file_name) fstatat(buf) statx(filename) statx(buf) statfs(path) statfs(buf) fstatfs(buf) "
    "faccessat(pathname) faccessat2(pathname) fchmodat(path) mkdirat(pathname) unlinkat(pathname) readlinkat(path) readlinkat(buf) "
    "renameat(oldpath) renameat(newpath) memfd_create(uname) pipe2(filedes) getrandom(buf) uname(buf) sysinfo(info) "
    "execve(filename) execve(argv) execve(argv[0]) execve(argv[i]) execve(envp) execve(envp[i]) wait4(status) wait4(rusage) waitid(infop) "
    "futex(futex) futex(timeout) ppoll(ufds.fd) ppoll(ufds.events) ppoll(ufds.revents) poll(ufds.fd) poll(ufds.events) poll(ufds.revents) "
    "epoll_ctl(event) epoll_wait(events) epoll_pwait(events) sched_getaffinity(mask) sched_setaffinity(mask) "
    "sendmsg(msg) sendmsg(msg.msg_name) sendmsg(msg.msg_iov) sendmsg(msg.msg_iov[0]) sendmsg(msg.msg_iov[1]) sendmsg(msg.msg_iov[2]) "
    "sendmsg(msg.msg_control) recvmsg(msg) recvmsg(msg.msg_name) recvmsg(msg.msg_iov) recvmsg(msg.msg_iov[0]) recvmsg(msg.msg_iov[1]) "
    "recvmsg(msg.msg_control) socketcall.sendto(msg) socketcall.recvfrom(buf) socketcall.recvfrom(from) socketcall.socketpair(sv) "
    "socketcall.accept(addr) socketcall.getsockname(name) socketcall.getpeername(name) "
    "socketcall.getsockopt(optval) socketcall.setsockopt(optval) "
    "socketcall.bind(my_addr.sa_family) socketcall.bind(my_addr.sun_path) socketcall.bind(my_addr.sin_addr) socketcall.bind(my_addr.sin_port) "
    "socketcall.connect(serv_addr.sa_family) socketcall.connect(serv_addr.sun_path) "
    "socketcall.connect(serv_addr.sin_addr) socketcall.connect(serv_addr.sin_port)";

// Valgrind would announce each option that is set here, and warn of the size of Go's mappings.
void gomca_valgrind_before_start(void) {
    under_valgrind = ask(RUNNING_ON_VALGRIND, 0, 0) != 0;
    if (!under_valgrind) return;
    set_option("--quiet");
    suppress("", "Cond Value8");
    suppress("Param\n", system_call_arguments);
    suppress("Leak\n...\n", "fun:pthread_create*"); // Go's threads never end
}

void gomca_valgrind_after_start(void) {
    if (under_valgrind) set_option("--verbose");
}

// Memcheck warns of a process that ends with addresses ignored. Go's threads still run.
__attribute__((destructor)) static void stop_ignoring(void) {
    if (!under_valgrind) return;
    set_option("--quiet");
    suppress("Addr", "1 2 4 8 16 32");
    ask(CHECK_ADDRESSES, 0, UINTPTR_MAX);
    set_option("--verbose");
}

// The linker sends the library's own calls of mmap here.
extern __typeof__(mmap) __real_mmap __attribute__((weak));

// Go reserves its heap without access at an address of its choice, and keeps goroutines' stacks
// in it. Memcheck would take what lies below a stack pointer there for dead, although Go moves
// stacks and reuses their memory. The program's buffers lie elsewhere, and stay checked.
void *__wrap_mmap(void *hint, size_t length, int protection, int flags, int file, off_t offset) {
    char *mapping = __real_mmap(hint, length, protection, flags, file, offset);
    if (under_valgrind && hint && protection == PROT_NONE && flags == (MAP_PRIVATE | MAP_ANONYMOUS) && mapping == hint) {
        ask(IGNORE_ADDRESSES, (uintptr_t)mapping, length);
        ask(REGISTER_STACK, (uintptr_t)mapping, (uintptr_t)mapping + length - 1);
    }
    return mapping;
}
