! Aborts with a line still in a file's buffer.
program abort
  use mpi_f08
  implicit none
  character(len=4096) :: path
  call MPI_Init()
  call get_command_argument(1, path)
  open (10, file=path)
  write (10, '(a)') 'last words'
  call MPI_Abort(MPI_COMM_WORLD, 7)
end program
