! The last rank stops without MPI_Finalize, and the others go on.
program faults
  use mpi
  use mpi_ext
  implicit none
  integer :: rank, ranks, left, shrunk, flag, code, ierr
  logical :: revoked

  call MPI_Init(ierr)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  if (rank == ranks - 1) stop
  flag = 6 + rank
  call MPIX_Comm_agree(MPI_COMM_WORLD, flag, code)
  call MPIX_Comm_revoke(MPI_COMM_WORLD, ierr)
  call MPIX_Comm_is_revoked(MPI_COMM_WORLD, revoked, ierr)
  call MPIX_Comm_shrink(MPI_COMM_WORLD, shrunk, ierr)
  call MPI_Comm_size(shrunk, left, ierr)
  if (code /= MPIX_ERR_PROC_FAILED .or. flag /= 6 .or. .not. revoked .or. left /= ranks - 1) call MPI_Abort(shrunk, 1, ierr)
  call MPI_Finalize(ierr)
  if (rank == 0) print '(a)', 'ok'
end program
