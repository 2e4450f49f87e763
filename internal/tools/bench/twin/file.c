/* Kernels of collective I/O. kernel/file.go says how they work. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "twin.h"

enum { FILE_BYTES = 19200000 };

static MPI_File file;
static unsigned char *out, *in;
static int count;

static void must(int code)
{
	if (code != MPI_SUCCESS)
		fail("a call on the file failed");
}

static void write_blocks(long n)
{
	while (n-- > 0) {
		out[0]++;
		out[count - 1]++;
		must(MPI_File_write_at_all(file, 0, out, count, MPI_BYTE, MPI_STATUS_IGNORE));
	}
}

static void read_blocks(long n)
{
	while (n-- > 0) {
		in[0] = ~out[0];
		in[count - 1] = ~out[count - 1];
		must(MPI_File_read_at_all(file, 0, in, count, MPI_BYTE, MPI_STATUS_IGNORE));
		if (in[0] != out[0] || in[count - 1] != out[count - 1])
			fail("wrong payload");
	}
}

static void verify_and_close(void)
{
	read_blocks(1);
	if (memcmp(in, out, count))
		fail("wrong payload");
	MPI_Barrier(WORLD);
	must(MPI_File_set_size(file, 0));
	must(MPI_File_close(&file));
}

static void open_blocks(void)
{
	int length = bytes ? bytes : 1, blocks = FILE_BYTES / size / length, pid = getpid();
	count = (blocks ? blocks : 1) * length;
	out = buffer(count, 1);
	in = buffer(count, 1);
	for (int i = 0; i < count; i++)
		out[i] = i % 251 + rank;

	char path[4096];
	const char *dir = getenv("TMPDIR");
	MPI_Bcast(&pid, 1, MPI_INT, 0, WORLD);
	snprintf(path, sizeof path, "%s/mcabench-%d", dir && *dir ? dir : "/tmp", pid);
	must(MPI_File_open(WORLD, path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL, MPI_INFO_NULL, &file));

	MPI_Datatype view;
	MPI_Type_vector(count / length, length, length * size, MPI_BYTE, &view);
	MPI_Type_commit(&view);
	must(MPI_File_set_view(file, (MPI_Offset)length * rank, MPI_BYTE, view, "native", MPI_INFO_NULL));
	MPI_Type_free(&view);
	write_blocks(1);
	MPI_Barrier(WORLD);
	if (rank == 0)
		unlink(path);
}

struct loop file_loop(const char *kernel)
{
	int writes = !strcmp(kernel, "filewrite");
	if (!writes && strcmp(kernel, "fileread"))
		return (struct loop){0};
	open_blocks();
	return (struct loop){writes ? write_blocks : read_blocks, verify_and_close, 1};
}
