//go:build ucx || ofi

// The kernel reports each munmap, mremap and madvise of watched memory to a userfaultfd,
// whoever makes the call, and holds the caller until the report has been read. The
// reader is a thread of C's, since Go's collector may be waiting for that caller.
#define _GNU_SOURCE
#include "monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// The headers of older kernels lack these, and the library may run on a newer one than built it.
#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif
#ifndef UFFDIO_WRITEPROTECT
struct uffdio_writeprotect {
	struct uffdio_range range;
	__u64 mode;
};
#define UFFDIO_WRITEPROTECT _IOWR(UFFDIO, 0x06, struct uffdio_writeprotect)
#endif

static int events = -1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t count;
static struct change latest[KEPT_CHANGES];

static int open_events(bool user_mode_only) {
	return syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | (user_mode_only ? UFFD_USER_MODE_ONLY : 0));
}

bool monitor_allowed(bool user_mode_only) { return close(open_events(user_mode_only)) == 0; }

static void *read_events(void *unused) {
	for (;;) {
		poll(&(struct pollfd){events, POLLIN}, 1, -1);
		pthread_mutex_lock(&lock); // before the read, which lets the caller go on
		for (struct uffd_msg m; read(events, &m, sizeof m) == sizeof m;) {
			if (m.event == UFFD_EVENT_REMAP)
				latest[count++ % KEPT_CHANGES] = (struct change){m.arg.remap.from, m.arg.remap.from + m.arg.remap.len};
			else
				latest[count++ % KEPT_CHANGES] = (struct change){m.arg.remove.start, m.arg.remove.end};
		}
		bool closed = errno == EBADF;
		pthread_mutex_unlock(&lock);
		if (closed)
			return NULL;
	}
}

bool monitor_start(void) {
	events = open_events(true);
	if (events < 0)
		events = open_events(false); // before Linux 5.11
	struct uffdio_api api = {UFFD_API, UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP};
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t reader;
	bool started = ioctl(events, UFFDIO_API, &api) == 0 && pthread_create(&reader, NULL, read_events, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!started)
		close(events);
	return started;
}

// No page is ever protected, so no access faults: only the reports are wanted.
bool monitor_watch(uintptr_t start, uintptr_t length) {
	struct uffdio_register watch = {{start, length}, UFFDIO_REGISTER_MODE_WP};
	return ioctl(events, UFFDIO_REGISTER, &watch) == 0;
}

// monitor_changes copies what has changed since *seen, and returns how much that is: more than
// KEPT_CHANGES if some is forgotten. It returns -1 while a change has yet to be reported.
int monitor_changes(uint64_t *seen, struct change *changes) {
	// An empty range is invalid, but a change under way is the first thing that is refused.
	if (ioctl(events, UFFDIO_WRITEPROTECT, &(struct uffdio_writeprotect){0}) == 0 || errno != EINVAL)
		return -1;
	pthread_mutex_lock(&lock);
	int n = count - *seen > KEPT_CHANGES ? KEPT_CHANGES + 1 : count - *seen;
	for (int i = 0; i < n && n <= KEPT_CHANGES; i++)
		changes[i] = latest[(*seen + i) % KEPT_CHANGES];
	*seen = count;
	pthread_mutex_unlock(&lock);
	return n;
}
