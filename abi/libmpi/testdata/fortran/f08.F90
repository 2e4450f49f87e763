! What only mpi_f08 has, and what it shares with C, whose half is in f08.c.
#include "check.h"

module counted
  use mpi_f08
  use, intrinsic :: iso_c_binding
  implicit none
  integer :: barriers = 0, started = 0
contains
  subroutine largest(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    real(8), pointer :: in(:), inout(:)
    CHECK(datatype == MPI_REAL8)
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    inout = max(in, inout)
  end subroutine
end module

! A profiler's wrappers.
subroutine MPI_Barrier_f08(comm, ierror)
  use counted, only: barriers, MPI_Comm, PMPI_Barrier
  type(MPI_Comm), intent(in) :: comm
  integer, optional, intent(out) :: ierror
  barriers = barriers + 1
  call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Isend_f08ts(buf, count, datatype, dest, tag, comm, request, ierror)
  use counted, only: started, MPI_Comm, MPI_Datatype, MPI_Request, PMPI_Isend
  type(*), target, intent(in), asynchronous :: buf(..)
  integer, intent(in) :: count, dest, tag
  type(MPI_Datatype), intent(in) :: datatype
  type(MPI_Comm), intent(in) :: comm
  type(MPI_Request), intent(out) :: request
  integer, optional, intent(out) :: ierror
  started = size(buf)
  call PMPI_Isend(buf, count, datatype, dest, tag, comm, request, ierror)
end subroutine

program f08
  use counted
  implicit none
  interface
    logical(c_bool) function agrees_with_c(comm, key, status, ignore) bind(C)
      import
      type(MPI_Comm) :: comm
      integer(c_int) :: key
      type(MPI_Status) :: status, ignore
    end function
  end interface
  integer :: rank, ranks, key, words(MPI_STATUS_SIZE), size
  integer(MPI_COUNT_KIND) :: count
  integer(MPI_ADDRESS_KIND) :: value
  real(8), pointer :: x(:)
  real(16) :: quad
  complex(16) :: turn
  integer(16) :: long
  logical :: found, yes, no
  type(c_ptr) :: memory, detached
  type(MPI_Comm) :: copy
  type(MPI_Op) :: op
  type(MPI_Request) :: request, parts(2)
  type(MPI_Status) :: status

  call MPI_Init()
  call MPI_Comm_rank(comm=WORLD, rank=rank)
  call MPI_Comm_size(WORLD, ranks)
  call MPI_Barrier(WORLD)
  CHECK(barriers == 1)

  call MPI_Alloc_mem(8000_MPI_ADDRESS_KIND, MPI_INFO_NULL, memory)
  call c_f_pointer(memory, x, [1000])
  x = rank
  call MPI_Op_create_c(largest, .true., op)
  call MPI_Allreduce(MPI_IN_PLACE, x, 1000_MPI_COUNT_KIND, MPI_REAL8, op, WORLD)
  CHECK(all(x == ranks - 1))
  call MPI_Sendrecv_replace(x, 3, MPI_REAL8, rank, 9, rank, MPI_ANY_TAG, WORLD, status)
  call MPI_Get_count(status, MPI_REAL8, count)
  call MPI_Status_f082f(status, words)
  CHECK(count == 3 .and. status%MPI_TAG == 9 .and. words(MPI_TAG) == 9)
  x(1:5) = [1, 2, 3, 4, 5]
  call MPI_Isend(x(1:5:2), 3, MPI_REAL8, rank, 0, WORLD, request)
  call MPI_Recv(x(6:8), 3, MPI_REAL8, rank, 0, WORLD, MPI_STATUS_IGNORE)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  CHECK(started == 3 .and. all(x(6:8) == [1, 3, 5]))
  call MPI_Psend_init(x(1:4), 2, 2, MPI_REAL8, rank, 0, WORLD, MPI_INFO_NULL, parts(1))
  call MPI_Precv_init(x(5:8), 4, 1, MPI_REAL8, rank, 0, WORLD, MPI_INFO_NULL, parts(2))
  call MPI_Startall(2, parts)
  call MPI_Pready(1, parts(1))
  found = .false.
  do while (.not. found)
    call MPI_Parrived(parts(2), 3, found)
  end do
  call MPI_Pready_list(1, [0], parts(1))
  call MPI_Waitall(2, parts, MPI_STATUSES_IGNORE)
  CHECK(all(x(5:8) == [1, 2, 3, 4]))
  call MPI_Abi_get_fortran_booleans(4, yes, no, found)
  CHECK(found .and. yes .and. .not. no)
  call MPI_Buffer_attach(x, 8000)
  call MPI_Buffer_detach(detached, size)
  CHECK(c_associated(detached, memory) .and. size == 8000)
  call MPI_Free_mem(x)

  quad = merge(1.0_16, 2.0_16**(-100), rank == 0)
  turn = (0, 1)
  long = -2_16**100*rank
  call MPI_Allreduce(MPI_IN_PLACE, quad, 1, MPI_REAL16, MPI_SUM, WORLD)
  call MPI_Allreduce(MPI_IN_PLACE, turn, 1, MPI_COMPLEX32, MPI_PROD, WORLD)
  call MPI_Allreduce(MPI_IN_PLACE, long, 1, MPI_INTEGER16, MPI_MIN, WORLD)
  CHECK(quad - 1 == (ranks - 1)*2.0_16**(-100) .and. turn == (0, 1)**ranks .and. long == -2_16**100*(ranks - 1))

  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
  call MPI_Comm_set_attr(WORLD, key, 77_MPI_ADDRESS_KIND)
  call MPI_Comm_dup(WORLD, copy)
  CHECK(copy /= WORLD .and. agrees_with_c(copy, key, status, MPI_STATUS_IGNORE))
  call MPI_Comm_get_attr(copy, key, value, found)
  CHECK(found .and. value == 88)
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'
end program
