package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

const cloudFormation = "cloudformation"

// readIdentities reads what tools/probe -identities wrote.
func readIdentities(sources fs.FS, into *findings) error {
	return eachFile(sources, into.provider+"-identities.txt", func(_ string, text []byte) error {
		for line := range strings.Lines(string(text)) {
			typeName, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			// The provider's configuration gives the account and the region, and the engine compares those.
			arguments := slices.DeleteFunc(strings.Fields(rest), func(a string) bool {
				return a == "region" || a == "account_id" && !settable(typeName, a)
			})
			into.identity(arguments, facts.UniqueName{Type: typeName, Source: "identity", Inferred: true})
		}
		return nil
	})
}

// resourceSchema is CloudFormation's description of a type. It names a property by a JSON pointer.
type resourceSchema struct {
	TypeName              string
	PrimaryIdentifier     []string
	AdditionalIdentifiers [][]string
	ReadOnlyProperties    []string
	PropertyTransform     map[string]string
	Properties            map[string]struct {
		InsertionOrder *bool
		Items          struct{ Type json.RawMessage }
	}
}

func readCloudFormation(sources fs.FS, into *findings) error {
	types := map[string]string{}
	for _, typeName := range schema.Types(into.provider) {
		types[squeezed(typeName)] = typeName
	}
	err := eachFile(sources, "cfn-lint/src/cfnlint/data/AdditionalSpecs/StatefulResources.json", func(_ string, text []byte) error {
		var stateful struct{ ResourceTypes map[string]json.RawMessage }
		err := json.Unmarshal(text, &stateful)
		for name := range stateful.ResourceTypes {
			into.stateful[terraformType(types, name)] = "cfn-lint"
		}
		return err
	})
	if err != nil {
		return err
	}
	return eachFile(sources, "terraform-provider-awscc/internal/service/cloudformation/schemas/AWS_*.json", func(_ string, text []byte) error {
		var resource resourceSchema
		err := json.Unmarshal(text, &resource)
		if typeName := terraformType(types, resource.TypeName); typeName != "" {
			resource.describe(typeName, into)
		}
		return err
	})
}

// servicePrefixes lists how Terraform's types begin, where that is not with the service's name.
var servicePrefixes = map[string][]string{
	"EC2": {"", "vpc"}, "RDS": {""}, "Logs": {"cloudwatchlog", "cloudwatch"}, "Events": {"cloudwatchevent"},
	"ElasticLoadBalancingV2": {"lb"}, "KinesisFirehose": {"kinesisfirehose"}, "StepFunctions": {"sfn"},
	"OpenSearchService": {"opensearch"}, "Cassandra": {"keyspaces"}, "Timestream": {"timestreamwrite"},
}

// terraformType returns the type that a name such as AWS::RDS::DBCluster stands for, or "".
func terraformType(types map[string]string, name string) string {
	service, resource, _ := strings.Cut(strings.TrimPrefix(name, "AWS::"), "::")
	for _, prefix := range append([]string{service}, servicePrefixes[service]...) {
		for _, noun := range []string{resource, strings.TrimPrefix(resource, "DB")} {
			if typeName := types[squeezed("aws"+prefix+noun)]; typeName != "" {
				return typeName
			}
		}
	}
	return ""
}

// argumentFor returns the top-level argument that a property stands for, or "".
func argumentFor(typeName, pointer string) string {
	property := squeezed(strings.TrimPrefix(pointer, "/properties/"))
	spellings := []string{property, strings.TrimPrefix(property, "db")}
	if stem, found := strings.CutSuffix(spellings[1], "name"); found && strings.HasSuffix(squeezed(typeName), stem) {
		spellings = append(spellings, "name")
	}
	for _, spelling := range spellings {
		for _, argument := range schema.Arguments(typeName) {
			if squeezed(argument) == spelling {
				return argument
			}
		}
	}
	return ""
}

func (r *resourceSchema) describe(typeName string, into *findings) {
	for _, identifier := range append([][]string{r.PrimaryIdentifier}, r.AdditionalIdentifiers...) {
		var arguments []string
		for _, pointer := range identifier {
			if slices.Contains(r.ReadOnlyProperties, pointer) {
				pointer = "" // the API makes it up
			}
			arguments = append(arguments, argumentFor(typeName, pointer))
		}
		into.identity(arguments, facts.UniqueName{Type: typeName, Source: cloudFormation, Inferred: true})
	}
	for _, pointer := range slices.Sorted(maps.Keys(r.PropertyTransform)) {
		property := path.Base(pointer)
		rule := map[string]string{
			"$lowercase(" + property + ")": "lower-case",
			"$uppercase(" + property + ")": "case",
		}[r.PropertyTransform[pointer]]
		into.respelling(typeName, argumentFor(typeName, pointer), rule, cloudFormation)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		if p := r.Properties[name]; p.InsertionOrder != nil && !*p.InsertionOrder && string(p.Items.Type) == `"string"` {
			into.respelling(typeName, argumentFor(typeName, name), "unordered", cloudFormation)
		}
	}
}
