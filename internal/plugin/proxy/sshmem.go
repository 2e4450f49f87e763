package proxy

import (
	"context"
	"os"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/sshmem"
)

// SSHMEM is the sshmem in a plugin.
func SSHMEM(e supervisor.Executable) mca.Component {
	return sshmem.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Open: func(env sshmem.Env) (sshmem.Module, error) {
			m, err := e.Open(env)
			if err != nil {
				return nil, err
			}
			return symmetricMemory{m}, nil
		},
	}
}

type symmetricMemory struct{ *supervisor.Module }

func (m symmetricMemory) Create(size int) (*os.File, error) {
	files, err := supervisor.Call(m.Process, "Create", wire.NewSymmetricMemoryClient(m.Conn).Create, &wire.SegmentSize{Length: uint64(size)})
	if err != nil {
		return nil, err
	}
	return supervisor.Take(context.Background(), m.Process, files, m.Files.TakeOne)
}
