package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfblame/tfblame/internal/facts"
)

// madeUp unpacks testdata/sources.txtar: small sources, a repository, and what should be generated.
func madeUp(t *testing.T) (sources fstest.MapFS, repository string, want map[string]string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/sources.txtar")
	if err != nil {
		t.Fatal(err)
	}
	sources, want = fstest.MapFS{}, map[string]string{}
	files := fstest.MapFS{"internal/facts/generated/.keep": {}}
	for _, file := range archive.Files {
		if name, found := strings.CutPrefix(file.Name, "want/"); found {
			want[name] = string(file.Data)
		} else if name, found := strings.CutPrefix(file.Name, "repository/"); found {
			files[name] = &fstest.MapFile{Data: file.Data}
		} else {
			sources[file.Name] = &fstest.MapFile{Data: file.Data}
		}
	}
	repository = t.TempDir()
	if err := os.CopyFS(repository, files); err != nil {
		t.Fatal(err)
	}
	return sources, repository, want
}

func TestEachSourceGivesItsFacts(t *testing.T) {
	sources, repository, want := madeUp(t)
	unlabelled, err := run(sources, repository)
	if err != nil {
		t.Fatal(err)
	}
	for provider, expected := range want {
		text, err := os.ReadFile(filepath.Join(repository, "internal/facts/generated", provider+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		// The real schema gives facts on other types too. Those that the labels list are compared.
		var got strings.Builder
		for line := range strings.Lines(string(text)) {
			if typeName, _, isFact := strings.Cut(line, "\t"); isFact && (strings.Contains(expected, typeName+" ") || !slices.Contains(unlabelled, typeName) && !grantsAccess(typeName)) {
				got.WriteString(strings.NewReplacer("\t", " ", `"`, "").Replace(line))
			}
		}
		if diff := cmp.Diff(expected, got.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", provider, diff)
		}
	}
	if !slices.Contains(unlabelled, "aws_vpc") {
		t.Error("a type with no label is not listed")
	}
}

func TestABadSourceIsNamedAndNothingIsWritten(t *testing.T) {
	for path, text := range map[string]string{
		"magic-modules/mmv1/products/compute/Route.yaml":                              "",
		"terraform-provider-awscc/internal/service/cloudformation/schemas/AWS_X.json": "{",
		"terraform-provider-azurerm/internal/services/network/broken.go":              "func",
	} {
		sources, repository, _ := madeUp(t)
		if sources[path] = (&fstest.MapFile{Data: []byte(text)}); text == "" {
			delete(sources, path)
		}
		if _, err := run(sources, repository); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
		if written, _ := filepath.Glob(filepath.Join(repository, "internal/facts/generated/*.txt")); len(written) > 0 {
			t.Errorf("%s: wrote %v", path, written)
		}
	}
}

func TestABadLabelIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"vpcs":                       "line 1, aws_vpcs: the schema has no such type",
		"vpc\r\nvpc\r\n":             "line 2, aws_vpc: it is listed twice",
		"vpc name title":             "no argument title",
		"vpc name arn":               "no argument arn",
		"vpc holds":                  `cannot read "holds"`,
		"vpc protected tags=x maybe": "cannot read",
		"vpc held-by subnets":        "no type subnets",
	} {
		_, err := readLabels(fstest.MapFS{"tools/factgen/labels/aws.txt": {Data: []byte(text)}}, "aws")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryTypeIsLabelledAndTheFactsFollow(t *testing.T) {
	for _, provider := range providers {
		labels, err := readLabels(os.DirFS("../.."), provider.name)
		if err != nil {
			t.Fatal(err)
		}
		for _, typeName := range schema.Types(provider.name) {
			l, store, name := labels[typeName], facts.Builtin().Store(typeName), facts.Builtin().UniqueName(typeName)
			switch {
			case l == nil && !grantsAccess(typeName):
				t.Errorf("%s has no label", typeName)
			case l == nil:
			case l.holds != "" && store == nil || l.holds == "" && store != nil && store.Source == labelled,
				l.name != nil && (name == nil) != (l.name.Argument == ""):
				t.Errorf("%s differs from its label: run the generator", typeName)
			}
		}
	}
}

func TestASampleFollowsItsSeed(t *testing.T) {
	if first := sample(100, 7); strings.Count(first, "\n") != 100 || first != sample(100, 7) || first == sample(100, 8) {
		t.Errorf("the sample is:\n%s", first)
	}
	for typeName, want := range map[string]string{
		"google_netapp_volume": "holds data: files\tunique name: name within location, project\tprotection: deletion_policy = PREVENT",
		"aws_route_table":      "holds data: no\tunique name: no\tprotection: no",
	} {
		if got := answers(facts.Builtin(), typeName); got != typeName+"\t"+want {
			t.Errorf("got %s", got)
		}
	}
}
