package fix_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfblame/tfblame/internal/casefile"
)

// TestLiveCases applies each case, edits it, fixes it, and judges by a plan of its own.
func TestLiveCases(t *testing.T) {
	for _, c := range casesIn(t, "live") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			runLive(t, c)
		})
	}
}

// judgeOutput reads the want lines "says TEXT", for the output, and "keeps TEXT", for main.tf in dir.
func judgeOutput(t *testing.T, c *casefile.Case, output, dir string) {
	t.Helper()
	for _, words := range c.Wants("says") {
		says(t, output, strings.Join(words, " "))
	}
	main, _ := os.ReadFile(filepath.Join(dir, "main.tf"))
	for _, words := range c.Wants("keeps") {
		says(t, strings.Join(strings.Fields(string(main)), " "), strings.Join(words, " "))
	}
	if err := c.JudgeSecrets(output); err != nil {
		t.Error(err)
	}
}

// runLive expects an empty plan after the apply, unless the case says "never-settles".
func runLive(t *testing.T, c *casefile.Case) {
	t.Helper()
	s := newStack(t, c.Tool())
	needProviders(t)
	if strings.Contains(c.Files(casefile.Before)["provider.tf"], "aws") {
		s.useAWS(startMoto(t))
	}
	s.setUp(c)
	before, flags := s.files(s.dir), slices.Concat(c.Wants("fix")...)
	if *record {
		s.keepPlan(c.Path(casefile.SavedPlan))
		flags = append(flags, "--terraform", s.recorder(c))
	}
	output := s.fix(append(flags, "--write", "plan.tfplan")...)
	t.Log(output)
	judgeOutput(t, c, output, s.dir)
	if len(c.Wants("leaves")) == 0 {
		same(t, "the files", before, s.files(s.dir))
		return
	}
	same(t, "what is left", slices.Sorted(slices.Values(c.Wants("leaves")[0])), s.plan())
	fixed := s.files(s.dir)
	if again := s.fix("--write", "plan.tfplan"); strings.Contains(again, "Trial ") {
		t.Fatalf("a second run has more to try:\n%s", again)
	}
	same(t, "the files after a second run", fixed, s.files(s.dir))
	if s.tf("apply", "plan.tfplan"); len(c.Wants("never-settles")) == 0 {
		same(t, "the plan after the apply", nil, s.plan())
	}
}

// setUp applies a case's first stage, and plans its second.
func (s *stack) setUp(c *casefile.Case) {
	s.t.Helper()
	c.Write(s.t, casefile.Before, s.dir)
	s.tf("init")
	s.tf("apply", "-auto-approve")
	c.Write(s.t, casefile.After, s.dir)
	s.tf("get")
	s.plan()
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// lightsailPorts mocks the one API, which reads the protocol "all" back as "-1".
func lightsailPorts() http.Handler {
	var mutex sync.Mutex
	var open []map[string]any
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		var request struct{ PortInfos []map[string]any }
		_ = json.NewDecoder(r.Body).Decode(&request)
		if !strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".GetInstancePortStates") {
			open = nil
		}
		for _, asked := range request.PortInfos {
			port := map[string]any{"state": "open", "cidrs": []string{"0.0.0.0/0"}}
			if maps.Copy(port, asked); port["protocol"] == "all" {
				port["protocol"] = "-1"
			}
			open = append(open, port)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"portStates": open})
	})
}

func TestRealEditOutlivesTheLightsailFix(t *testing.T) {
	t.Parallel()
	s := newStack(t, "tofu")
	needProviders(t)
	mock := httptest.NewServer(lightsailPorts())
	defer mock.Close()
	s.useAWS(mock.URL)
	s.write("main.tf", casefile.Get(t, "lightsail-all-ports").Files(casefile.After)["main.tf"])
	s.write("provider.tf", `provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}`)
	s.tf("init")
	s.tf("apply", "-auto-approve")
	replaced := []string{"aws_lightsail_instance_public_ports.main=replace"}
	same(t, "the unfixed plan", replaced, s.plan())

	s.change("main.tf", "65535", "1000")
	s.plan()
	pending := s.files(s.dir)
	s.fix("--write", "plan.tfplan")
	same(t, "the files while a real edit is pending", pending, s.files(s.dir))

	s.change("main.tf", "1000", "65535")
	t.Log(s.fix("--write"))
	same(t, "the fixed plan", nil, s.plan())
	s.tf("apply", "plan.tfplan")
	s.change("main.tf", "65535", "2000")
	same(t, "the plan of a real edit", append(replaced, "terraform_data.main_port_info=update"), s.plan())
}
