package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The entries of a saved plan, and the fields of Terraform's planfile.proto.
const (
	changesEntry   = "tfplan"
	refreshedEntry = "tfstate"
	previousEntry  = "tfstate-prev"

	fieldChanges = 3  // of Plan
	fieldDrift   = 18 // of Plan
	fieldChange  = 9  // of ResourceInstanceChange
	fieldAddress = 13 // of ResourceInstanceChange
	fieldAction  = 1  // of Change
	fieldValues  = 2  // of Change
	actionUpdate = 3
)

// addDrift makes a saved plan read as if its refresh had found the drift, since there is no API to
// refresh from. It was planned from the drifted state. undone is a plan of the drift alone, whose
// update is the drift backwards.
func addDrift(file string, previousState []byte, undone, address string) error {
	entries, err := readZip(file)
	alone, aloneErr := readZip(undone)
	if err := errors.Join(err, aloneErr); err != nil {
		return err
	}
	entries[previousEntry] = previousState
	for _, instance := range fields(alone[changesEntry], fieldChanges) {
		if string(fields(instance, fieldAddress)[0]) != address {
			continue
		}
		values := fields(fields(instance, fieldChange)[0], fieldValues)
		change := protowire.AppendVarint(protowire.AppendTag(nil, fieldAction, protowire.VarintType), actionUpdate)
		change = appendField(appendField(change, fieldValues, values[1]), fieldValues, values[0])
		var drift []byte
		eachField(instance, func(number protowire.Number, whole, _ []byte) {
			if number != fieldChange {
				drift = append(drift, whole...)
			}
		})
		entries[changesEntry] = appendField(entries[changesEntry], fieldDrift, appendField(drift, fieldChange, change))
	}
	return writeZip(file, entries)
}

func appendField(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}

func eachField(message []byte, see func(number protowire.Number, whole, content []byte)) {
	for {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			return
		}
		_, _, tag := protowire.ConsumeTag(message)
		content, _ := protowire.ConsumeBytes(message[tag:size])
		see(number, message[:size], content)
		message = message[size:]
	}
}

func fields(message []byte, wanted protowire.Number) (found [][]byte) {
	eachField(message, func(number protowire.Number, _, content []byte) {
		if number == wanted {
			found = append(found, content)
		}
	})
	return found
}

func readZip(file string) (map[string][]byte, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	entries := map[string][]byte{}
	for _, entry := range archive.File {
		if entries[entry.Name], err = fs.ReadFile(archive, entry.Name); err != nil {
			break
		}
	}
	return entries, errors.Join(err, archive.Close())
}

func writeZip(file string, entries map[string][]byte) error {
	var text bytes.Buffer
	archive := zip.NewWriter(&text)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write(entries[name])
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), os.WriteFile(file, text.Bytes(), 0o600))
}
