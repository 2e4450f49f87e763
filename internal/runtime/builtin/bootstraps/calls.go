package bootstraps

import (
	"os"

	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca/bootstrap"
)

// mcarunModule is bootstrap/pmi1 under mcarun, which spawns jobs and keeps names.
type mcarunModule struct{ module }

// otherModule is bootstrap/pmi1 under Hydra or Slurm, which only keep names.
type otherModule struct {
	module
	bootstrap.NameService
}

var (
	_ bootstrap.Spawner     = mcarunModule{}
	_ bootstrap.NameService = mcarunModule{}
)

func launchedModule(client *pmi.Client) bootstrap.Module {
	if client.CanCall() {
		return mcarunModule{module{client}}
	}
	return otherModule{module{client}, pmi.OtherNames{Client: client}}
}

func (m mcarunModule) Spawn(request bootstrap.Spawn) ([]byte, error) {
	result, err := m.Call(pmi.Call{Op: pmi.OpSpawn, Spawn: &request})
	return result.Data, err
}

func (mcarunModule) Spawned() bool { return os.Getenv(pmi.SpawnedVar) != "" }

func (m mcarunModule) Greeting() ([]byte, error) {
	result, err := m.Call(pmi.Call{Op: pmi.OpGreeting})
	return result.Data, err
}

func (m mcarunModule) Answer(answer []byte) error {
	_, err := m.Call(pmi.Call{Op: pmi.OpAnswer, Data: answer})
	return err
}

func (m mcarunModule) Withdraw() error {
	_, err := m.Call(pmi.Call{Op: pmi.OpWithdraw})
	return err
}

func (m mcarunModule) Publish(service, port string) error {
	_, err := m.callAbout(pmi.Call{Op: pmi.OpPublish, Service: service, Data: []byte(port)}, bootstrap.ErrNameTaken)
	return err
}

func (m mcarunModule) Unpublish(service string) error {
	_, err := m.callAbout(pmi.Call{Op: pmi.OpUnpublish, Service: service}, bootstrap.ErrNoName)
	return err
}

func (m mcarunModule) Lookup(service string) (string, error) {
	return m.callAbout(pmi.Call{Op: pmi.OpLookup, Service: service}, bootstrap.ErrNoName)
}

func (m mcarunModule) callAbout(name pmi.Call, refusal error) (port string, err error) {
	result, err := m.Call(name)
	if result.Refused {
		err = refusal
	}
	return string(result.Data), err
}
