// Hello has every rank send a greeting to rank 0, which prints them in order.
//
//	mcarun -n 4 hello
package main

import (
	"fmt"
	"os"

	"github.com/gomca/gomca/mpi"
)

const tag = 0

func main() { mpi.Main(hello) }

func hello(world *mpi.Comm) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	greeting := fmt.Sprintf("Hello from rank %d of %d on %s", world.Rank(), world.Size(), host)
	if world.Rank() != 0 {
		return mpi.Send(world, []byte(greeting), 0, tag)
	}
	fmt.Println(greeting)
	buf := make([]byte, 512)
	for rank := 1; rank < world.Size(); rank++ {
		status, err := mpi.Recv(world, buf, rank, tag)
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", buf[:status.Count])
	}
	return nil
}
