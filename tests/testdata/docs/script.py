"""Stands for a script in the manual's commands. It loads MPICH's library late, as mpi4py does."""
import ctypes

mpi = ctypes.CDLL("libmpi.so.12")
assert mpi.MPI_Init(None, None) == 0
version = ctypes.create_string_buffer(8192)
mpi.MPI_Get_library_version(version, ctypes.byref(ctypes.c_int()))
assert b"gomca" in version.value, version.value
assert mpi.MPI_Finalize() == 0
