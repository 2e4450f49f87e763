! See ../sites.c.
program sites
  use mpi_f08
  implicit none
  integer :: i, values(4) = 1
  call MPI_Init()
  do i = 1, 5
    call MPI_Allreduce(MPI_IN_PLACE, values(1:4:2), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD) ! site: MPI_Allreduce 5
    call MPI_Barrier(MPI_COMM_WORLD) ! site: MPI_Barrier 5
  end do
  call MPI_Barrier(MPI_COMM_WORLD) ! site: MPI_Barrier 1
  call MPI_Finalize()
end program
