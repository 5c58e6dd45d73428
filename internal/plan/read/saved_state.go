package read

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

const stateFormat = 4

type stateFile struct {
	Version   int
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []stateInstance
	}
}

type stateInstance struct {
	IndexKey            rawValue `json:"index_key"`
	Deposed             string
	Attributes          rawValue
	Sensitive           rawValue `json:"sensitive_attributes"`
	Dependencies        []string
	CreateBeforeDestroy bool `json:"create_before_destroy"`
}

// decodeStates reads the states after and before the refresh. What is the same in both is one Object.
func decodeStates(priorData, previousData []byte) (prior, previous plan.State, err error) {
	var before map[addr.Instance]*stateInstance
	var beforeErr error
	var group sync.WaitGroup
	// Where the refresh found nothing, the two differ only in their first lines.
	start := bytes.Index(priorData, []byte("\n  \"resources\": ["))
	same := start >= 0 && bytes.HasSuffix(previousData, priorData[start:])
	if !same {
		group.Go(func() { before, beforeErr = stateInstances(previousData) })
	}
	after, err := stateInstances(priorData)
	group.Wait()
	if err := cmp.Or(err, beforeErr); err != nil {
		return nil, nil, err
	}
	prior = make(plan.State, len(after))
	known := dependencies{}
	for address, instance := range after {
		prior[address] = instance.object(known)
	}
	if same {
		return prior, maps.Clone(prior), nil
	}
	previous = make(plan.State, len(before))
	for address, instance := range before {
		if instance.equal(after[address]) {
			previous[address] = prior[address]
		} else {
			previous[address] = instance.object(known)
		}
	}
	return prior, previous, nil
}

func stateInstances(data []byte) (map[addr.Instance]*stateInstance, error) {
	var file stateFile
	if err := json.Unmarshal(data, &file); errors.Is(err, errTooDeep) {
		return nil, err
	} else if err != nil {
		return nil, errors.New("a state in it is unreadable")
	}
	if file.Version != stateFormat {
		return nil, refusal(fmt.Sprintf("this saved plan has state version %d, and only %d can be read; %s", file.Version, stateFormat, passJSON))
	}
	count := 0
	for _, stored := range file.Resources {
		count += len(stored.Instances)
	}
	instances := make(map[addr.Instance]*stateInstance, count)
	for _, stored := range file.Resources {
		module, err := addr.ParseModule(stored.Module)
		if err != nil {
			return nil, err
		}
		mode := map[string]addr.Mode{"data": addr.Data, "ephemeral": addr.Ephemeral}[stored.Mode]
		resource := addr.Resource{Module: module, Mode: mode, Type: stored.Type, Name: stored.Name}
		for i := range stored.Instances {
			if instance := &stored.Instances[i]; instance.Deposed == "" && mode != addr.Ephemeral {
				instances[resource.Instance(keyOf(instance.IndexKey.decode(nil)))] = instance
			}
		}
	}
	return instances, nil
}

func (s *stateInstance) equal(other *stateInstance) bool {
	return other != nil && bytes.Equal(s.Attributes, other.Attributes) && bytes.Equal(s.Sensitive, other.Sensitive) &&
		slices.Equal(s.Dependencies, other.Dependencies) && s.CreateBeforeDestroy == other.CreateBeforeDestroy
}

func (s *stateInstance) object(known dependencies) *plan.Object {
	object := plan.LazyObject(s.Attributes.decodeStored, s.sensitivePaths()...)
	object.Dependencies = known.parse(s.Dependencies)
	object.CreateBeforeDestroy = s.CreateBeforeDestroy
	return object
}

func (s *stateInstance) sensitivePaths() (paths []plan.Path) {
	if s.Sensitive.isNull() || string(s.Sensitive) == "[]" {
		return nil
	}
	var stored [][]struct{ Value rawValue }
	if json.Unmarshal(s.Sensitive, &stored) != nil {
		return []plan.Path{{}} // what is secret cannot be told, so all of it is
	}
	for _, steps := range stored {
		keys := make([]rawValue, len(steps))
		for i, step := range steps {
			keys[i] = step.Value
		}
		paths = append(paths, jsonPath(keys))
	}
	return tidyPaths(paths)
}

// dependencies remembers parsed addresses, which a state repeats for every instance.
type dependencies map[string]addr.Resource

func (d dependencies) parse(addresses []string) []addr.Resource {
	resources := slices.Grow([]addr.Resource(nil), len(addresses))
	for _, address := range addresses {
		resource, ok := d[address]
		if !ok {
			instance, err := addr.ParseInstance(address)
			if err != nil {
				continue // states from before 0.12 can name a module here
			}
			resource = instance.Static()
			d[address] = resource
		}
		resources = append(resources, resource)
	}
	return resources
}
