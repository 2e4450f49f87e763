C     Fixed form, with buffers of two types in calls of one procedure.
      program hello
      implicit none
      include 'mpif.h'
      integer rank, n, ierr
      double precision x
      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      n = 1
      x = 1
      call MPI_ALLREDUCE(MPI_IN_PLACE, n, 1, MPI_INTEGER, MPI_SUM,
     &                   MPI_COMM_WORLD, ierr)
      call MPI_BCAST(n, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
      call MPI_BCAST(x, 1, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD,
     &               ierr)
      if (rank .eq. 0) print '(i0)', n
      call MPI_FINALIZE(ierr)
      end
