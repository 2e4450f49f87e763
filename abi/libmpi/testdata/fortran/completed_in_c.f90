! Broadcasts into a row, which the bindings must copy, and lets C complete the request.
program completed_in_c
  use mpi
  implicit none
  integer :: matrix(2, 4) = 0, request, error
  call MPI_Init(error)
  call MPI_Ibcast(matrix(1, :), 4, MPI_INTEGER, 0, MPI_COMM_WORLD, request, error)
  call wait_in_c(request)
  call MPI_Finalize(error)
end program
