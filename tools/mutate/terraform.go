package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// terraform runs Terraform, and the programs that run it in turn.
type terraform struct {
	binary string
	env    []string
}

// newTerraform drops the caller's cloud settings and injected flags, so that nothing reaches an account.
func newTerraform(o options) *terraform {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		prefix, _, _ := strings.Cut(entry, "_")
		return slices.Contains([]string{"AWS", "ARM", "GOOGLE", "KUBE", "TF"}, prefix) && !strings.HasPrefix(entry, "TF_CLI_CONFIG_FILE=")
	})
	env = append(env, "AWS_ENDPOINT_URL="+o.endpoint, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"ARM_PROVIDER_ENHANCED_VALIDATION=false", "TF_INPUT=0", "CHECKPOINT_DISABLE=1")
	if o.clones != "" {
		env = append(env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_VALUE_0=https://github.com/",
			"GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(o.clones)+"/.insteadOf")
	}
	return &terraform{binary: o.terraform, env: env}
}

func onLoopback(endpoint string) bool {
	parsed, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	host, err := netip.ParseAddr(parsed.Hostname())
	return err == nil && host.IsLoopback()
}

// output runs a program, and returns what it printed. Its error holds the program's own.
func output(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	text, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", filepath.Base(program), args[0], err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return text, err
}

func (t *terraform) output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return output(ctx, dir, t.env, t.binary, args...)
}

func (t *terraform) run(ctx context.Context, dir string, args ...string) error {
	_, err := t.output(ctx, dir, append(args, "-no-color")...)
	return err
}

// errRefused marks a plan that Terraform ran and that failed.
var errRefused = errors.New("the plan fails")

// plan leaves the saved plan in dir.
func (t *terraform) plan(ctx context.Context, dir string) error {
	err := t.run(ctx, dir, "plan", "-refresh=false", "-lock=false", "-out="+planFile)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %.300s", errRefused, err)
	}
	return err
}

// changes plans, and reads the changes from Terraform's own account of the plan.
func (t *terraform) changes(ctx context.Context, dir string) ([]resourceChange, error) {
	if err := t.plan(ctx, dir); err != nil {
		return nil, err
	}
	text, err := t.output(ctx, dir, "show", "-json", planFile)
	if err != nil {
		return nil, err
	}
	return readChanges(text)
}
