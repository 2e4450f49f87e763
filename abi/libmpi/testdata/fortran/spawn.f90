! Fortran's strings and constants in the arguments of dynamic processes.
program spawn
  implicit none
  include 'mpif.h'
  character(len=400) :: self, commands(2)
  character(len=8) :: argvs(2, 3), word
  character(len=MPI_MAX_PORT_NAME) :: port, found
  integer :: parent, children, rank, codes(2), e

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_get_parent(parent, e)
  if (parent /= MPI_COMM_NULL) then
    word = 'none'
    if (command_argument_count() > 0) call get_command_argument(command_argument_count(), word)
    call MPI_Send(word, len(word), MPI_CHARACTER, 0, 0, parent, e)
    call MPI_Comm_disconnect(parent, e)
    call MPI_Finalize(e)
    stop
  end if

  call get_command_argument(0, self)
  call MPI_Comm_spawn(self, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, e)
  call hear(['none'])
  argvs(1, :) = [' a', 'b ', '  ']
  argvs(2, :) = ['c d', '   ', '   ']
  codes = -1
  call MPI_Comm_spawn(self, argvs(1, :), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, codes, e)
  if (any(codes /= [MPI_SUCCESS, -1])) error stop 'the codes'
  call hear(['b'])
  commands = self
  call MPI_Comm_spawn_multiple(2, commands, argvs, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, codes, e)
  call hear(['b  ', 'c d'])
  call MPI_Comm_spawn_multiple(1, commands, MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, e)
  call hear(['none'])

  if (rank == 0) then
    call MPI_Open_port(MPI_INFO_NULL, port, e)
    call MPI_Publish_name(self, MPI_INFO_NULL, port, e)
  end if
  call MPI_Barrier(MPI_COMM_WORLD, e)
  call MPI_Lookup_name(trim(self), MPI_INFO_NULL, found, e)
  if (rank == 0) then
    call MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, e)
    call MPI_Close_port(port, e)
    print '(a)', 'ok'
  else
    call MPI_Comm_connect(found, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, e)
  end if
  call MPI_Comm_disconnect(children, e)
  call MPI_Finalize(e)

contains

  subroutine hear(expected)
    character(len=*), intent(in) :: expected(:)
    integer :: i
    do i = 1, merge(size(expected), 0, rank == 0)
      call MPI_Recv(word, len(word), MPI_CHARACTER, i - 1, 0, children, MPI_STATUS_IGNORE, e)
      if (word /= expected(i)) error stop word
    end do
    call MPI_Comm_disconnect(children, e)
  end subroutine
end program
