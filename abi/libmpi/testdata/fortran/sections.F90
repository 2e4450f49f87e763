! Array sections, against Fortran's own assignment, in mpi_f08 or, with -DMODULE, in the module mpi.
#include "check.h"
#ifdef MODULE
#define HANDLE(name) integer
#else
#define HANDLE(name) type(name)
#endif

program sections
#ifdef MODULE
  use mpi
#else
  use mpi_f08
#endif
  implicit none
  integer, parameter :: n = 6
  integer, asynchronous :: from(n, n, n), to(n, n, n)
  integer :: want(n, n, n), rank, ranks, e, i
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Datatype) :: pair

  call MPI_Init(e)
  call MPI_Comm_rank(WORLD, rank, e)
  call MPI_Comm_size(WORLD, ranks, e)
  call MPI_Type_contiguous(2, MPI_INTEGER, pair, e)
  call MPI_Type_commit(pair, e)
  CHECK(MPI_SUBARRAYS_SUPPORTED)
  from = reshape([(i, i=1, n**3)], shape(from))
  call random_seed(put=[(i, i=1, 64)])
  do i = 1, 400
    call random_message
  end do
  call collectives
  call one_sided
  call other_elements
  call refusals
  call MPI_Finalize(e)
  if (rank == 0) print '(a)', 'ok'

contains

  integer function random(low, high)
    integer :: low, high
    real :: x
    call random_number(x)
    random = low + int(x*(high - low + 1))
  end function

  subroutine random_bounds(first, last, step)
    integer :: first(3), last(3), step(3), d
    do d = 1, 3
      first(d) = random(1, n)
      last(d) = random(1, n)
      step(d) = sign(random(1, 2), last(d) - first(d))
    end do
    if (random(0, 3) == 0) then
      first(1) = 1
      last(1) = n
      step(1) = 1
    end if
  end subroutine

#define FROM from(a(1):b(1):c(1), a(2):b(2):c(2), a(3):b(3):c(3))
#define PART(array) array(x(1):y(1):z(1), x(2):y(2):z(2), x(3):y(3):z(3))
  subroutine random_message
    integer :: a(3), b(3), c(3), x(3), y(3), z(3), count, width
    integer, allocatable :: sent(:)
    HANDLE(MPI_Datatype) :: datatype
    call random_bounds(a, b, c)
    call random_bounds(x, y, z)
    width = random(1, 2)
    datatype = merge(MPI_INTEGER, pair, width == 1)
    count = random(0, min(size(FROM), size(PART(to)))/width)
    sent = pack(FROM, .true.)
    to = 0
    want = 0
    PART(want) = reshape(sent(:count*width), shape(PART(want)), pad=[0])

    select case (random(1, 3))
    case (1)
      call MPI_Sendrecv(FROM, count, datatype, rank, 0, PART(to), count, datatype, rank, 0, WORLD, MPI_STATUS_IGNORE, e)
    case (2)
      call MPI_Irecv(PART(to), count, datatype, rank, 0, WORLD, requests(1), e)
      call MPI_Isend(FROM, count, datatype, rank, 0, WORLD, requests(2), e)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
    case (3)
      call MPI_Recv_init(PART(to), count, datatype, rank, 0, WORLD, requests(1), e)
      call MPI_Send_init(FROM, count, datatype, rank, 0, WORLD, requests(2), e)
      from = -from
      want = -want
      call MPI_Startall(2, requests, e)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
      CHECK(all(to == want))
      call MPI_Request_free(requests(1), e)
      call MPI_Request_free(requests(2), e)
    end select
    CHECK(all(to == want))
  end subroutine

  subroutine collectives
    integer :: round
    logical :: done
    to = 0
    want = 0
    want(2, :, 3) = ranks*from(1, 1, :)
    call MPI_Iallreduce(from(1, 1, :), to(2, :, 3), n, MPI_INTEGER, MPI_SUM, WORLD, requests(1), e)
    done = .false.
    do while (.not. done)
      call MPI_Test(requests(1), done, MPI_STATUS_IGNORE, e)
    end do
    CHECK(all(to == want))

    call MPI_Allgather_init(MPI_IN_PLACE, 0, MPI_INTEGER, to(4, 4, :), 1, MPI_INTEGER, WORLD, MPI_INFO_NULL, requests(1), e)
    do round = 1, 2
      to(4, 4, rank + 1) = round + rank
      want(4, 4, :ranks) = [(round + i, i=0, ranks - 1)]
      call MPI_Start(requests(1), e)
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
      CHECK(all(to == want))
    end do
    to = 0
    call MPI_Request_free(requests(1), e)
    CHECK(all(to == 0))
  end subroutine

  subroutine one_sided
    integer, volatile :: exposed(n)
    HANDLE(MPI_Win) :: win
    exposed = 0
    to = 0
    call MPI_Win_create(exposed, 4_MPI_ADDRESS_KIND*n, 4, MPI_INFO_NULL, WORLD, win, e)
    call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN, e)
    call MPI_Win_fence(0, win, e)
    call MPI_Accumulate(from(1, :4, :), n, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, n, MPI_INTEGER, MPI_SUM, win, e)
    call MPI_Win_fence(0, win, e)
    call MPI_Get(to(2, 2, :), n, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, n, MPI_INTEGER, win, e)
    call MPI_Put(from(1, :, 1), 1, pair, 0, 0_MPI_ADDRESS_KIND, 1, pair, win, e)
    call expect_refusal(MPI_ERR_TYPE, 'spans a gap')
    call MPI_Win_fence(0, win, e)
    CHECK(all(to(2, 2, :) == ranks*[from(1, :4, 1), from(1, :2, 2)]) .and. count(to /= 0) == n)
    call MPI_Win_free(win, e)
  end subroutine

  subroutine other_elements
    type particle
      real(8) :: mass
      integer :: id
    end type
    type(particle), target, asynchronous :: particles(4)
    character(len=3), asynchronous :: words(4)
    integer, pointer, asynchronous :: ids(:)
    integer :: bytes
    integer(MPI_ADDRESS_KIND) :: first, section
    words = '---'
    call MPI_Irecv(words(::2), 6, MPI_CHARACTER, rank, 0, WORLD, requests(1), e)
    call MPI_Send('abcdef', 6, MPI_CHARACTER, rank, 0, WORLD, e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    CHECK(all(words == ['abc', '---', 'def', '---']))

    particles = particle(1, 0)
    ids => particles%id
    call MPI_Irecv(ids, 4, MPI_INTEGER, rank, 0, WORLD, requests(1), e)
    call MPI_Send([5, 6, 7, 8], 4, MPI_INTEGER, rank, 0, WORLD, e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    CHECK(all(particles%id == [5, 6, 7, 8]) .and. all(particles%mass == 1))

    call MPI_Irecv(particles%id, 4, MPI_INTEGER, rank, 0, WORLD, requests(1), e)
    call MPI_Send([1, 2, 3, 4], 4, MPI_INTEGER, rank, 0, WORLD, e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    CHECK(all(particles%id == [1, 2, 3, 4]) .and. all(particles%mass == 1))

    call MPI_Sizeof(particles%mass, bytes, e)
    call MPI_Get_address(to(2, 1, 1), first, e)
    call MPI_Get_address(to(2, :, :), section, e)
    CHECK(bytes == 8 .and. first == section)
  end subroutine

  subroutine expect_refusal(class, words)
    integer :: class, got, code, length
    character(len=*) :: words
    character(len=MPI_MAX_ERROR_STRING) :: text
    code = e
    call MPI_Error_class(code, got, e)
    call MPI_Error_string(code, text, length, e)
    CHECK(got == class .and. index(text, words) > 0)
  end subroutine

  subroutine refusals
    call MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN, e)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, e)
    call MPI_Isend(from(1, :, 1), n + 1, MPI_INTEGER, rank, 0, WORLD, requests(1), e)
    call expect_refusal(MPI_ERR_COUNT, 'section is shorter')
    call MPI_Buffer_attach(to(1, :, :), 4*n*n, e)
    call expect_refusal(MPI_ERR_BUFFER, 'contiguous')
    call MPI_Irecv(to(1, :, 1), 1, pair, rank, 0, WORLD, requests(1), e)
    call MPI_Request_free(requests(1), e)
    call expect_refusal(MPI_ERR_REQUEST, 'complete it')
    call MPI_Send([3, 4], 1, pair, rank, 0, WORLD, e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    CHECK(all(to(1, 1:2, 1) == [3, 4]))
  end subroutine
end program
