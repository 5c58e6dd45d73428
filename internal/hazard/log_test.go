package hazard

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan"
)

func started(action plan.Action, address, id string) plan.Operation {
	return plan.Operation{Addr: at(address), Action: action, ID: id}
}

func finished(action plan.Action, address string) plan.Operation {
	return plan.Operation{Addr: at(address), Action: action, Done: true}
}

func failure(address, summary, detail string) plan.Failure {
	f := plan.Failure{Summary: summary, Detail: detail}
	if address != "" {
		instance := at(address)
		f.Addr = &instance
	}
	return f
}

func logged(in Input, operations []plan.Operation, failures ...plan.Failure) Input {
	in.Plan.Log = &plan.Log{Operations: operations, Failures: failures}
	return in
}

func errored(in Input) Input {
	in.Plan.Errored = true
	return in
}

func TestFailuresInLogs(t *testing.T) {
	type ops = []plan.Operation
	one := func(action plan.Action, address, summary string) Input {
		return logged(saved(), ops{started(action, address, "")}, failure("", summary, ""))
	}
	protected := func() Input {
		return saved(remove("aws_dynamodb_table.t", `deletion_protection_enabled = true`))
	}
	mismatch := failure("aws_vpc.a", inconsistentError, "")
	runScenarios(t, []scenario{
		{"dependency", one(plan.Delete, "aws_subnet.s", "DependencyViolation: has dependencies"), "blocked-destroy aws_subnet.s"},
		{"in use", one(plan.Delete, "google_compute_network.n", "is already being used by 'x', resourceInUseByAnotherResource"), "blocked-destroy google_compute_network.n"},
		{"in use, on a create", one(plan.Create, "aws_dynamodb_table.t", "ResourceInUseException: Table already exists"), "name-collision aws_dynamodb_table.t"},
		{"protected", one(plan.Delete, "aws_db_instance.d", "Cannot delete protected DB Instance"), "deletion-protection aws_db_instance.d"},
		{"downgrade", one(plan.Update, "aws_db_instance.d", "Cannot upgrade postgres from 15.5 to 15.4"), "rejected-update aws_db_instance.d"},
		{"old mismatch", one(plan.Create, "aws_instance.i", legacyMismatchError), "inconsistent-plan aws_instance.i"},
		{"unknown error", one(plan.Create, "aws_instance.i", "InsufficientInstanceCapacity"), "unclassified-error aws_instance.i"},
		{"a name that only looks like an error", one(plan.Delete, "aws_iam_user.u", "deleting IAM User (linuser): AccessDenied"), "unclassified-error aws_iam_user.u"},
		{"an error of planning", errored(logged(saved(), nil, failure("", "Invalid value for variable", "The name is already in use."))), "failed-plan "},
		{"a failed plan that lacks its error", errored(saved()), "failed-plan "},
		{"an error between plan and apply", logged(saved(), nil, failure("", "Saved plan is stale", "")), "unclassified-error "},
		{"two errors of one instance", errored(logged(saved(), nil, failure("aws_vpc.a", "one", ""), failure("aws_vpc.a", "two", ""))),
			"failed-plan aws_vpc.a, failed-plan aws_vpc.a"},
		{"one error twice", logged(saved(), nil, mismatch, mismatch), "inconsistent-plan aws_vpc.a"},
		{"two deletes, told apart by id", logged(saved(),
			ops{started(plan.Delete, "aws_vpc.a", "vpc-1"), started(plan.Delete, "aws_vpc.b", "vpc-12")},
			failure("", "deleting EC2 VPC (vpc-12): DependencyViolation", "")), "blocked-destroy aws_vpc.b"},
		{"one id, told apart by type", logged(saved(),
			ops{started(plan.Delete, "aws_iam_role.a", "web"), started(plan.Delete, "aws_launch_configuration.a", "web")},
			failure("", "deleting Auto Scaling Launch Configuration (web): ResourceInUse", "")), "blocked-destroy aws_launch_configuration.a"},
		{"a prediction that the apply disproves", logged(protected(), ops{finished(plan.Delete, "aws_dynamodb_table.t")}), "data-loss aws_dynamodb_table.t"},
		{"a prediction that is never reached", logged(protected(), ops{started(plan.Create, "aws_vpc.a", "")}, failure("aws_vpc.a", "VpcLimitExceeded", "")),
			"unclassified-error aws_vpc.a, deletion-protection aws_dynamodb_table.t, data-loss aws_dynamodb_table.t"},
	})
}

func TestFailureSaysWhatWasDone(t *testing.T) {
	in := logged(saved(), []plan.Operation{
		finished(plan.Delete, "aws_subnet.s"), finished(plan.Create, "aws_eip.e"), started(plan.Delete, "aws_vpc.a", "vpc-1"),
	}, failure("", "deleting hunter2: https response error StatusCode: 400, RequestID: abc, DependencyViolation", ""))
	in.Redact = strings.NewReplacer("hunter2", "***").Replace
	h := Find(in)[0]
	wantDestroyed(t, h, "aws_subnet.s")
	if !strings.HasSuffix(h.Summary, "1 created, 0 updated and 1 destroyed") || h.Error != "deleting ***: DependencyViolation" {
		t.Errorf("%q, %q", h.Summary, h.Error)
	}
}

func TestOldMismatchBlamesIgnoreChangesOnlyInItsVersions(t *testing.T) {
	for detail, want := range map[string]bool{"": true, "Terraform Version: 0.11.3 Diff One: hunter2": false} {
		h := Find(logged(saved(), nil, failure("aws_instance.i", legacyMismatchError, detail)))[0]
		if strings.Contains(h.Summary, "ignore_changes") != want || strings.Contains(h.Error, "hunter2") {
			t.Errorf("with %q: %+v", detail, h)
		}
	}
}

func TestDeleteOfWhatIsNotEmpty(t *testing.T) {
	for _, text := range []string{
		"ECR Repository (b) not empty, consider using force_delete: RepositoryNotEmptyException",
		"deleting S3 Bucket (b): api error BucketNotEmpty: The bucket you tried to delete is not empty",
		"deleting Route53 Hosted Zone (b): HostedZoneNotEmpty",
		"Error trying to delete bucket b containing objects without `force_destroy` set to true",
		`deleting Resource Group "b": the Resource Group still contains Resources.`,
	} {
		found := Find(logged(saved(remove("aws_ecr_repository.a", `name = "a"`), remove("aws_ecr_repository.b", `name = "b"`)),
			[]plan.Operation{finished(plan.Delete, "aws_ecr_repository.a"), started(plan.Delete, "aws_ecr_repository.b", "b")}, failure("", text, "")))
		if got := strings.Join(outcome(found), ", "); got != "blocked-destroy aws_ecr_repository.b, data-loss aws_ecr_repository.a, data-loss aws_ecr_repository.b" {
			t.Fatalf("%s: got %s", text, got)
		}
		refusal, gone, kept := found[0], found[1], found[2]
		if !strings.Contains(refusal.Summary, "it is not empty") || !gone.Happened || !strings.Contains(gone.Advice, "Restore") {
			t.Errorf("%s: got %+v and %+v", text, refusal, gone)
		}
		if kept.Happened || strings.Contains(kept.Advice, "Restore") || !strings.Contains(kept.Summary, "did not finish") {
			t.Errorf("%s: of what was not deleted: %+v", text, kept)
		}
	}
}
