! Makes the mistake that its argument names, on 2 ranks. A comment marks each line that --check must name for it.
program mistakes
  use mpi_f08
  implicit none
  character(16) :: name
  integer :: rank, other
  integer, asynchronous :: whole(4, 4)
  real :: reals(4)
  type(MPI_Request) :: requests(2)

  call get_command_argument(1, name)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  whole = 0
  select case (name)
  case ('types')
    if (rank == 0) call MPI_Send(whole(1, :), 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD) ! types
    if (rank == 1) call MPI_Recv(reals, 4, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! types
  case ('changed')
    if (rank == 1) call MPI_Recv(whole, 16, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    if (rank == 0) call MPI_Isend(whole, 16, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(1)) ! changed
    whole(2, 2) = 1
    if (rank == 0) call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
  case ('exchange')
    call MPI_Send(whole, 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD) ! exchange
    call MPI_Recv(whole, 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  case ('correct')
    call MPI_Irecv(whole(1, :), 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(whole(2, :), 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2))
    whole(3, :) = 1
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  end select
  call MPI_Finalize()
end program
