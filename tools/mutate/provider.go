package main

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// fakeAzureCLI answers the Azure provider, which insists on a token and reads its claims.
var fakeAzureCLI = `#!/bin/sh
id=00000000-0000-0000-0000-000000000000
case "$*" in
version*) echo '{"azure-cli": "2.70.0"}' ;;
*get-access-token*) echo '{"accessToken": "e30.` + base64.RawURLEncoding.EncodeToString([]byte(`{"oid":"made-up","tid":"made-up","appid":"made-up"}`)) +
	`.", "expiresOn": "2099-01-01 00:00:00.000000", "tokenType": "Bearer"}' ;;
*list*) echo '[{"id": "'$id'", "tenantId": "'$id'", "isDefault": true}]' ;;
*) echo '{"id": "'$id'", "tenantId": "'$id'", "isDefault": true, "user": {"name": "made-up", "type": "user"}}' ;;
esac
`

// startProvider runs the root's cloud provider once, for all later commands: starting it is most of
// the cost of a small plan. Unless the root is applied to a mock, the provider has no network.
func (r *recorder) startProvider(ctx context.Context) (stop func(), err error) {
	var binaries []string
	for _, name := range []string{"aws", "azurerm", "google", "kubernetes"} {
		found, _ := filepath.Glob(filepath.Join(r.base, ".terraform/providers/*/*", name, "*/*/terraform-provider-*"))
		binaries = append(binaries, found...)
	}
	if len(binaries) == 0 {
		return func() {}, nil
	}
	home := filepath.Join(r.base, ".home")
	if err := errors.Join(os.MkdirAll(home, 0o750), os.WriteFile(filepath.Join(home, "az"), []byte(fakeAzureCLI), 0o700)); err != nil {
		return nil, err
	}
	command := []string{binaries[0], "-debug"}
	if r.root.madeUp {
		command = append([]string{"unshare", "--net", "--map-root-user"}, command...)
	}
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(slices.Clone(r.tf.env), "TF_LOG_SDK=off", "TF_LOG_PROVIDER=off", "HOME="+home, "PATH="+home)
	if strings.Contains(binaries[0], "azurerm") {
		cmd.Args[len(cmd.Args)-1] = "-debuggable"
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	stop = func() {
		cancel()
		_ = cmd.Wait() // it reports the kill
	}
	// Each provider names itself in its own way, so the address comes from where it is installed.
	source, _ := filepath.Rel(filepath.Join(r.base, ".terraform/providers"), filepath.Join(binaries[0], "../../.."))
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, setting, ok := strings.Cut(lines.Text(), `TF_REATTACH_PROVIDERS='{"`); ok {
			_, settings, _ := strings.Cut(strings.TrimSuffix(setting, "'"), `":`)
			r.tf.env = append(r.tf.env, fmt.Sprintf("TF_REATTACH_PROVIDERS={%q:%s", source, settings))
			return stop, nil
		}
	}
	stop()
	return nil, fmt.Errorf("%s did not say how to attach to it", filepath.Base(binaries[0]))
}
