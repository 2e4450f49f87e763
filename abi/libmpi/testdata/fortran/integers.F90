! Each kind of argument, in mpif.h or, with -DMODULE, in the module mpi. Any MPI can build this.
#include "check.h"

module shared
#ifdef MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer, parameter :: aint = MPI_ADDRESS_KIND
  integer :: rank, ranks, next, previous, e
  integer :: sends = 0, deleted = 0, handled_comm, handled_code
contains
  subroutine append_digits(in, inout, count, datatype)
    integer :: count, datatype, in(count), inout(count)
    CHECK(datatype == MPI_INTEGER)
    inout = in * 10**(int(log10(inout + 0.5)) + 1) + inout
  end subroutine

  subroutine handler(comm, code)
    integer :: comm, code
    handled_comm = comm
    handled_code = code
  end subroutine

  subroutine add_extra(comm, key, extra, in, out, flag, code)
    integer :: comm, key, code
    integer(aint) :: extra, in, out
    logical :: flag
    CHECK(comm == WORLD)
    out = in + extra
    flag = .true.
    code = MPI_SUCCESS
  end subroutine

  subroutine count_deletion(comm, key, value, extra, code)
    integer :: comm, key, code
    integer(aint) :: value, extra
    deleted = deleted + 1
    code = MPI_SUCCESS
  end subroutine

  subroutine query(extra, status, code)
    integer(aint) :: extra
    integer :: status(MPI_STATUS_SIZE), code
    status(MPI_TAG) = int(extra)
    call MPI_Status_set_elements(status, MPI_INTEGER, 3, code)
  end subroutine

  subroutine forget(extra, code)
    integer(aint) :: extra
    integer :: code
    extra = 0
    code = MPI_SUCCESS
  end subroutine

  ! There are more requests than an entry point converts on its stack.
  subroutine messages
    integer, parameter :: n = 100
    integer, volatile :: sent(n), got(n)
    integer :: requests(2*n), statuses(MPI_STATUS_SIZE, 2*n), indices(2*n), status(MPI_STATUS_SIZE), i, which, count
    got = 0
    requests = MPI_REQUEST_NULL
    do i = 1, n
      sent(i) = rank + i
      call MPI_Irecv(got(i), 1, MPI_INTEGER, previous, i, WORLD, requests(i), e)
    end do
    call MPI_Send(sent(7), 1, MPI_INTEGER, next, 7, WORLD, e)
    call MPI_Waitany(n, requests, which, status, e)
    CHECK(which == 7 .and. requests(7) == MPI_REQUEST_NULL .and. status(MPI_SOURCE) == previous)
    call MPI_Barrier(WORLD, e)
    call MPI_Send(sent(9), 1, MPI_INTEGER, next, 9, WORLD, e)
    call MPI_Waitsome(n, requests, count, indices, statuses, e)
    CHECK(count == 1 .and. indices(1) == 9 .and. statuses(MPI_TAG, 1) == 9)
    call MPI_Barrier(WORLD, e)
    do i = 1, n
      if (i /= 7 .and. i /= 9) call MPI_Isend(sent(i), 1, MPI_INTEGER, next, i, WORLD, requests(n + i), e)
    end do
    call MPI_Waitall(2*n, requests, MPI_STATUSES_IGNORE, e)
    CHECK(all(got == sent - rank + previous) .and. all(requests == MPI_REQUEST_NULL) .and. all(MPI_STATUSES_IGNORE == 0))
    call MPI_Waitany(n, requests, which, MPI_STATUS_IGNORE, e)
    CHECK(which == MPI_UNDEFINED .and. all(MPI_STATUS_IGNORE == 0) .and. sends == 2)
  end subroutine

  subroutine addresses
    integer, volatile :: value
    integer :: absolute, i, got(ranks), types(ranks), ones(ranks), places(ranks)
    integer(aint) :: address(1)
    value = rank + 5
    call MPI_Get_address(value, address(1), e)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, e)
    call MPI_Type_commit(absolute, e)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD, e)
    call MPI_Type_free(absolute, e)
    CHECK(value == 5 .and. absolute == MPI_DATATYPE_NULL .and. MPI_Aint_diff(MPI_Aint_add(address(1), 4_aint), address(1)) == 4)

    got = rank
    types = MPI_INTEGER
    ones = 1
    places = [(4*i, i=0, ranks - 1)]
    call MPI_Alltoallw(MPI_IN_PLACE, ones, places, types, got, ones, places, types, WORLD, e)
    CHECK(all(4*got == places))
  end subroutine

  subroutine topologies
    integer :: ring, graph, dims(2), coords(2), in, out, sent(4), got(4)
    logical :: periods(2), weighted
    call MPI_Cart_create(WORLD, 2, [ranks, 1], [.true., .false.], .false., ring, e)
    call MPI_Cart_get(ring, 2, dims, periods, coords, e)
    CHECK(periods(1) .and. .not. periods(2))
    sent = rank
    got = -1
    call MPI_Neighbor_alltoallw(sent, [1, 1, 1, 1], [0_aint, 4_aint, 8_aint, 12_aint], spread(MPI_INTEGER, 1, 4), &
                                got, [1, 1, 1, 1], [0_aint, 4_aint, 8_aint, 12_aint], spread(MPI_INTEGER, 1, 4), ring, e)
    CHECK(all(got == [previous, next, -1, -1]))
    call MPI_Dist_graph_create_adjacent(WORLD, 1, [previous], MPI_UNWEIGHTED, 1, [next], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, e)
    call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, e)
    CHECK(.not. weighted)
  end subroutine

  subroutine strings
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: version
    character(len=MPI_MAX_OBJECT_NAME) :: name
    character(len=8) :: value
    integer :: info, length
    logical :: found
    call MPI_Get_library_version(version, length, e)
    CHECK(index(version(:length), 'gomca') > 0 .and. version(length + 1:) == '')
    call MPI_Comm_set_name(WORLD, ' all  ', e)
    call MPI_Comm_get_name(WORLD, name, length, e)
    CHECK(name == ' all' .and. length == 4)

    call MPI_Info_create(info, e)
    call MPI_Info_set(info, ' key ', '  a long value ', e)
    length = 6
    call MPI_Info_get_string(info, 'key', length, value, found, e)
    CHECK(found .and. value == 'a long' .and. length == 12)
    call MPI_Info_get(info, 'none', 8, value, found, e)
    CHECK(.not. found .and. value == 'a long')
    call MPI_Info_free(info, e)
  end subroutine

  subroutine callbacks
    integer :: op, digits, errhandler, copy, class, request, status(MPI_STATUS_SIZE), count, i
    integer(aint), volatile :: extra
    call MPI_Op_create(append_digits, .false., op, e)
    call MPI_Allreduce(rank + 1, digits, 1, MPI_INTEGER, op, WORLD, e)
    CHECK(digits == sum([(i*10**(ranks - i), i=1, ranks)]))

    call MPI_Comm_dup(WORLD, copy, e)
    call MPI_Comm_create_errhandler(handler, errhandler, e)
    call MPI_Comm_set_errhandler(copy, errhandler, e)
    call MPI_Ssend(digits, 1, MPI_INTEGER, ranks, 0, copy, e)
    CHECK(handled_comm == copy .and. handled_code == e)
    call MPI_Error_class(handled_code, class, e)
    CHECK(class == MPI_ERR_RANK)

    extra = 42
    call MPI_Grequest_start(query, forget, forget, extra, request, e)
    call MPI_Grequest_complete(request, e)
    call MPI_Wait(request, status, e)
    call MPI_Get_count(status, MPI_INTEGER, count, e)
    CHECK(status(MPI_TAG) == 42 .and. count == 3 .and. extra == 0)
  end subroutine

  subroutine attributes
    integer :: key, old_key, copy, old_value
    integer(aint) :: value
    logical :: found
    call MPI_Comm_get_attr(WORLD, MPI_TAG_UB, value, found, e)
    CHECK(found .and. 32767 <= value .and. value <= huge(1))

    call MPI_Comm_create_keyval(add_extra, count_deletion, key, 2_aint**40, e)
    call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, old_key, 0, e)
    call MPI_Comm_set_attr(WORLD, key, 5_aint, e)
    call MPI_Attr_put(WORLD, old_key, -3, e)
    call MPI_Comm_dup(WORLD, copy, e)
    call MPI_Comm_get_attr(copy, key, value, found, e)
    CHECK(found .and. value == 2_aint**40 + 5)
    call MPI_Attr_get(copy, old_key, old_value, found, e)
    call MPI_Comm_get_attr(copy, old_key, value, found, e)
    CHECK(old_value == -3 .and. value == -3)
    call MPI_Comm_free(copy, e)
    CHECK(deleted == 1)
  end subroutine
end module

! A profiler's wrapper.
subroutine MPI_Send(buf, count, datatype, dest, tag, comm, code)
  use shared, only: sends
  integer :: buf(*), count, datatype, dest, tag, comm, code
  sends = sends + 1
  call PMPI_Send(buf, count, datatype, dest, tag, comm, code)
end subroutine

program integers
  use shared
  implicit none
  call MPI_Init(e)
  call MPI_Comm_rank(WORLD, rank, e)
  call MPI_Comm_size(WORLD, ranks, e)
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  call messages
  call addresses
  call topologies
  call strings
  call callbacks
  call attributes
  CHECK(MPI_Wtick() > 0 .and. MPI_Wtick() < 1)
  call MPI_Finalize(e)
  if (rank == 0) print '(a)', 'ok'
end program
