package cause_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/plan/read"
)

// kindsBehind explains a plan of the given changes, and returns the kinds of cause of one of them.
func kindsBehind(t *testing.T, address, configuration, prior, changes string) (kinds []string) {
	t.Helper()
	plans, err := read.Plans(strings.NewReader(`{"format_version": "1.2", "planned_values": {},
"prior_state": {"values": {"root_module": {"resources": [` + prior + `]}}}, "resource_changes": [` + changes + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	got := explainIn(t, casefile.Parse("", "-- main.tf --\n"+configuration).Unpack(t), plans[0])
	for _, change := range got.Changes {
		for _, c := range got.Causes {
			if change.Address == address && slices.Contains(change.Causes, c.ID) {
				kinds = append(kinds, c.Kind)
			}
		}
	}
	return kinds
}

func TestTheUserOfAnArgumentThatWasEditedWithAMoveFollowsTheEdit(t *testing.T) {
	kinds := kindsBehind(t, "x_app.a", `
resource "aws_sqs_queue" "new" {
  name          = "jobs"
  delay_seconds = 45
}
resource "x_app" "a" { wait = aws_sqs_queue.new.delay_seconds }
`, "", `
{"address": "aws_sqs_queue.old", "change": {"actions": ["delete"], "before": {"name": "jobs", "delay_seconds": 30}}},
{"address": "aws_sqs_queue.new", "change": {"actions": ["create"], "after": {"name": "jobs", "delay_seconds": 45}}},
{"address": "x_app.a", "change": {"actions": ["update"], "before": {"wait": 30}, "after": {"wait": 45}}}`)
	if !slices.Equal(kinds, []string{"edit"}) {
		t.Errorf("got %v", kinds)
	}
}

func TestLabelsInAChildsOwnBlockAreNoConflict(t *testing.T) {
	const child = `{"id": "2", "metadata": [{"namespace": "shop-staging", "labels": {"cost": "cc-1042", "team": "orders"}}]}`
	kinds := kindsBehind(t, "kubernetes_namespace_v1.n", `
resource "kubernetes_namespace_v1" "n" {
  metadata { name = "shop-staging" }
}
resource "kubernetes_config_map_v1" "c" {
  metadata {
    namespace = kubernetes_namespace_v1.n.metadata[0].name
    labels    = { cost = "cc-1042", team = "orders" }
  }
}
`, `{"address": "kubernetes_config_map_v1.c", "mode": "managed", "type": "kubernetes_config_map_v1", "name": "c", "values": `+child+`}`, `
{"address": "kubernetes_namespace_v1.n", "change": {"actions": ["update"],
  "before": {"id": "1", "metadata": [{"name": "shop-staging", "labels": {"cost": "cc-1042", "team": "orders"}}]},
  "after": {"id": "1", "metadata": [{"name": "shop-staging", "labels": null}]}}},
{"address": "kubernetes_config_map_v1.c", "change": {"actions": ["no-op"], "before": `+child+`, "after": `+child+`}}`)
	if !slices.Equal(kinds, []string{"edit"}) {
		t.Errorf("got %v", kinds)
	}
}
