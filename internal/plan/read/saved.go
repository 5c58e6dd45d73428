package read

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tfblame/tfblame/internal/plan"
)

// refusal is an error about a file that is sound, but not one that can be read.
type refusal string

func (r refusal) Error() string { return string(r) }

func savedPlan(data []byte) (*plan.Plan, error) {
	p, err := unzipPlan(data)
	if _, refused := errors.AsType[refusal](err); err != nil && !refused && !errors.Is(err, errTooDeep) {
		return nil, fmt.Errorf("the saved plan is truncated or damaged (%w); if it went through a pipe or a text transfer, pass the file that -out wrote", err)
	}
	return p, err
}

// archive holds the members of a saved plan by name.
type archive map[string]*zip.File

func openArchive(data []byte) (archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	members, left := archive{}, uint64(maxUnpacked)
	for _, member := range reader.File {
		// archive/zip fails a member that outgrows the size it declares.
		if member.UncompressedSize64 > left {
			return nil, refusal(fmt.Sprintf("the archive unpacks to more than the limit of %d GiB", maxUnpacked>>30))
		}
		left -= member.UncompressedSize64
		members[member.Name] = member
	}
	if members["tfplan"] == nil {
		return nil, refusal("this zip archive is not a saved plan; if it is a CI artifact, unpack it and pass the plan inside")
	}
	return members, nil
}

// read returns a member's content, or nil if there is no such member.
func (a archive) read(name string) ([]byte, error) {
	member := a[name]
	if member == nil {
		return nil, nil
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	// The declared size is only a claim, so it reserves no more than this.
	const trusted = 128 << 20
	data := bytes.NewBuffer(make([]byte, 0, min(member.UncompressedSize64, trusted)+bytes.MinRead))
	_, err = io.Copy(data, content)
	return data.Bytes(), err
}

func unzipPlan(data []byte) (*plan.Plan, error) {
	members, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	var p *plan.Plan
	var changesErr error
	var group sync.WaitGroup
	group.Go(func() { p, changesErr = members.changes() })
	snapshot, prior, previous, err := members.states()
	group.Wait()
	if err := cmp.Or(changesErr, err); err != nil {
		return nil, err
	}
	p.Snapshot, p.Prior, p.Previous = snapshot, prior, previous
	p.Tofu = p.Tofu || bytes.Contains(p.Snapshot.Lock, []byte(tofuRegistry))
	finish(p)
	return p, nil
}

// changes reads the plan itself, without its states.
func (a archive) changes() (*plan.Plan, error) {
	message, err := a.read("tfplan")
	if err != nil {
		return nil, err
	}
	p, err := decodePlan(message)
	if err == nil {
		sortChanges(p.Changes) // while the states are still being read, which leaves finish nothing to move
	}
	return p, err
}

// states reads what the plan was made from.
func (a archive) states() (snapshot *plan.Snapshot, prior, previous plan.State, err error) {
	if snapshot, err = a.snapshot(); err != nil {
		return nil, nil, nil, err
	}
	previousData, err := a.read("tfstate-prev")
	if err != nil {
		return nil, nil, nil, err
	}
	prior, previous, err = decodeStates(snapshot.State, previousData)
	return snapshot, prior, previous, err
}

func (a archive) snapshot() (snapshot *plan.Snapshot, err error) {
	snapshot = &plan.Snapshot{}
	if snapshot.State, err = a.read("tfstate"); err != nil {
		return nil, err
	}
	if snapshot.Lock, err = a.read(".terraform.lock.hcl"); err != nil {
		return nil, err
	}
	manifest, err := a.read("tfconfig/modules.json")
	if err != nil {
		return nil, err
	}
	var records []struct{ Key, Source, Version, Dir string }
	if json.Unmarshal(manifest, &records) != nil {
		return nil, errors.New("its list of modules is unreadable")
	}
	files := map[string]map[string][]byte{}
	for _, record := range records {
		files[record.Key] = map[string][]byte{}
		snapshot.Modules = append(snapshot.Modules, plan.SnapshotModule{
			Key: record.Key, Source: record.Source, Version: record.Version,
			Dir: strings.ReplaceAll(record.Dir, `\`, "/"), Files: files[record.Key],
		})
	}
	slices.SortFunc(snapshot.Modules, func(a, b plan.SnapshotModule) int { return cmp.Compare(a.Key, b.Key) })
	for member := range a {
		rest, isSource := strings.CutPrefix(member, "tfconfig/m-")
		key, name, _ := strings.Cut(rest, "/")
		// A name that could lead out of its directory is none that Terraform writes.
		if !isSource || files[key] == nil || strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) {
			continue
		}
		if files[key][name], err = a.read(member); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}
