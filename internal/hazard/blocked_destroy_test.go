package hazard

import (
	"fmt"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

func TestBlockedDestroy(t *testing.T) {
	const old, unknown, blocked = `vpc_id = "vpc-1"`, `vpc_id = unknown`, "blocked-destroy aws_vpc.a"
	const gateway = "aws_internet_gateway.g"
	vpc := func(options ...option) *plan.Change {
		return replace("aws_vpc.a", `id = "vpc-1"`, `id = unknown`, options...)
	}
	onVPC := needs("aws_vpc.a")
	asJSON := func(in Input) Input { in.Plan.Form = plan.JSON; return in }
	targeted := saved(vpc())
	targeted.Plan.Prior = plan.State{at(gateway): object(old)}
	errored := saved(vpc())
	errored.Plan.Prior, errored.Plan.Errored = targeted.Plan.Prior, true
	config := func(region string) *plan.Change {
		return replace("aws_launch_configuration.a", `name = "web", region = "`+region+`"`, `name = "web"`)
	}
	group := keep("aws_autoscaling_group.g", `launch_configuration = "web", region = "eu-west-1"`)

	runScenarios(t, []scenario{
		{"child updated", saved(vpc(), update(gateway, old, unknown, onVPC)), blocked},
		{"child replaced too", saved(vpc(), replace(gateway, old, unknown, onVPC)), ""},
		{"child deleted too", saved(vpc(), remove(gateway, old, onVPC)), ""},
		{"parent created first", saved(vpc(createFirst), update(gateway, old, unknown, onVPC)), ""},
		{"link only in state", saved(vpc(), keep(gateway, old)), blocked},
		{"link only in state, parent created first", saved(vpc(createFirst), keep(gateway, old)), blocked},
		{"update leaves the link", saved(vpc(createFirst), update(gateway, old, old)), blocked},
		{"nothing orders the update", saved(vpc(), update(gateway, old, unknown)), blocked + "?"},
		{"child of another", saved(vpc(), keep(gateway, `vpc_id = "vpc-2"`)), ""},
		{"child in a module", saved(vpc(), update(gateway, old, unknown, onVPC, inModule(0))), blocked},
		{"child forgotten", saved(vpc(), forget(gateway, old, onVPC)), blocked},
		{"parent forgotten", saved(forget("aws_vpc.a", `id = "vpc-1"`), keep(gateway, old)), ""},
		{"parent removed", saved(remove("aws_vpc.a", `id = "vpc-1"`), update(gateway, old, ``, onVPC)), blocked},
		{"parent removed last", saved(remove("aws_vpc.a", `id = "vpc-1"`, createFirst), update(gateway, old, ``, onVPC)), ""},
		{"JSON lacks the order", asJSON(saved(remove("aws_vpc.a", `id = "vpc-1"`), update(gateway, old, ``, onVPC))), blocked + "?"},
		{"child left out by -target", targeted, blocked},
		{"child left out by an error", errored, "failed-plan "},
		{"same name", saved(config("eu-west-1"), group), "blocked-destroy aws_launch_configuration.a"},
		{"same name in another region", saved(config("us-east-1"), group), ""},
		{"delete is skipped", saved(
			remove("aws_db_parameter_group.p", `name = "p", skip_destroy = true`),
			keep("aws_db_instance.d", `parameter_group_name = "p"`)), ""},
	})
}

func TestBlockedDestroySaysWhatIsGone(t *testing.T) {
	h := Find(saved(
		replace("aws_vpc.a", `id = "vpc-1"`, `id = unknown`),
		replace("aws_subnet.s", `vpc_id = "vpc-1"`, `vpc_id = unknown`, needs("aws_vpc.a")),
		remove("aws_instance.i", ``, needs("aws_subnet.s")),
		remove("terraform_data.unrelated", ``),
		update("aws_internet_gateway.g", `vpc_id = "vpc-1"`, `vpc_id = unknown`, needs("aws_vpc.a")),
	))[0]
	wantDestroyed(t, h, "aws_instance.i", "aws_subnet.s")
	if link := h.Links[0]; link.Change.Addr != at("aws_internet_gateway.g") || link.Path.String() != "vpc_id" || !link.Blocking.Attached {
		t.Errorf("blocker: %+v", link)
	}
}

// networks is a plan in which each of many module instances has a blocked VPC and a replaced subnet.
func networks(count int) Input {
	var changes []*plan.Change
	for i := range count {
		id := fmt.Sprintf(`"vpc-%d"`, i)
		vpc := replace("aws_vpc.a", `id = `+id, `id = unknown`, inModule(i))
		onVPC := func(c *plan.Change) { c.Before.Dependencies = []addr.Resource{vpc.Addr.Static()} }
		changes = append(changes, vpc,
			replace("aws_subnet.s", `vpc_id = `+id, `vpc_id = unknown`, inModule(i), onVPC),
			update("aws_internet_gateway.g", `vpc_id = `+id, `vpc_id = unknown`, inModule(i), onVPC))
	}
	return saved(changes...)
}

func TestModuleInstancesAreOrderedApart(t *testing.T) {
	found := Find(networks(3))
	if len(found) != 3 {
		t.Fatal(outcome(found))
	}
	wantDestroyed(t, found[1], "module.m[1].aws_subnet.s")
}

func BenchmarkFind(b *testing.B) {
	for _, instances := range []int{1_000, 10_000} {
		in := networks(instances / 3)
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			for b.Loop() {
				Find(in)
			}
		})
	}
}
