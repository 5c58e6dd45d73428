package invert_test

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan"
)

// The calls, each with what it answered at the last apply. The hash is of "plum".
var answers = strings.NewReplacer(
	"TIME", `‹"2030-09-04T00:05:59Z"¦timestamp()›`,
	"PLAN", `‹"2030-09-04T00:05:59Z"¦plantimestamp()›`,
	"UUID", `‹"0f8fad5b-d9cb-469f-a165-70867728950e"¦uuid()›`,
	"HASH", `‹"$2a$04$QRkPuTI0eOtyHhORdojQCuMBVdVj5X1ahvBN9EauiiM.T1VUdau7W"¦bcrypt(local.password, 4)›`,
)

// TestAnEditBesideAnUnstableCall runs each expression twice: with local.r edited, and with nothing edited.
func TestAnEditBesideAnUnstableCall(t *testing.T) {
	for _, expr := range []string{
		`"# built ${TIME}\nrelease = ${local.r}\n"`,
		`"${local.r}${TIME}"`,
		`"${PLAN} ${local.r}"`,
		`"${UUID}-${local.r}-${TIME}"`,
		`"${local.r}${formatdate("YYYYMMDDhhmmss", TIME)}"`,
		`"${formatdate("EEEE, D MMMM YY h:mm aa", timeadd(TIME, "2h"))}: ${local.r}"`,
		`"${local.r}-${substr(UUID, 0, 8)}"`,
		`"${local.r}-${substr(sha1(TIME), 3, 6)}"`,
		`"${local.r}/${split("-", UUID)[1]}"`,
		`"${local.r}-${replace(TIME, "/[^0-9]/", "")}"`,
		`"${base64encode(TIME)} and ${local.r}"`,
		`"${tonumber(formatdate("s", TIME)) % 7}/${local.r}"`,
		`upper("${local.r}-${UUID}")`,
		`trimspace(" ${local.r} ${TIME} ")`,
		`format("%s at %s", local.r, TIME)`,
		`join(",", [TIME, "x", local.r])`,
		`jsonencode({ at = TIME, list = [local.r, 1] })`,
		`jsonencode({ text = "${local.r} ${UUID}" })`,
		`"config=${jsonencode({ at = TIME, r = local.r })}"`,
		`yamlencode({ at = TIME, r = local.r })`,
		`base64encode("${TIME} ${local.r}")`,
		`base64gzip(jsonencode([TIME, local.r]))`,
		`base64encode(templatefile("t.tpl", { at = TIME, r = local.r }))`,
		`{ at = TIME, both = "${local.r} ${TIME}" }`,
		`local.r != "" ? "${local.r} ${TIME}" : ""`,
	} {
		rest := "\nv = " + answers.Replace(expr) + "\n--\n-- t.tpl --\n#!/bin/sh\n# ${at}\nrun ${r}"
		check(t, []example{{`r = "v‹1¦2›"` + rest, `changed 1 was "v1"`}, {`r = "v2"` + rest, ""}})
	}
}

func TestOtherEditsBesideAnUnstableCall(t *testing.T) {
	examples := []example{
		{"v = <<-EOT\n  one\n  at ${TIME}\n  two\n  port ‹80¦81›\n  three\nEOT", "changed 5"},
		{"v = templatefile(\"t.tpl\", { at = TIME })\n--\n-- t.tpl --\n# ${at}\nstart\nrun ‹a¦b›\nend", "changed t.tpl:3"},
		{"v = jsonencode({\nat = TIME\n‹¦new = 1›\n})", "changed 3 was null"},
		{"v = jsonencode({\nat = TIME\n‹gone = 1¦›\n})", "removed 1 was 1"},
		{"a = \"‹x¦y›\"\nb = ‹1¦2›\nv = \"a=${local.a} at ${TIME} b=${local.b}\"", `changed 1 was "x"; changed 2 was "1"`},
		{"password = \"‹plum¦pear›\"\nv = HASH", "changed 1"},
		{"password = \"plum\"\nv = HASH", ""},
		{"password = \"‹plum¦pear›\"\nuser = \"admin\"\nv = \"${local.user}:${HASH}\"", "changed 1"},
		{"password = \"plum\"\nuser = \"‹root¦admin›\"\nv = \"${local.user}:${HASH}\"", `changed 2 was "root"`},
		{"password = \"‹plum¦pear›\"\nv = jsonencode({ hash = HASH })", "changed 1"},
		// What a provider stores in another layout, or as a digest, is no edit.
		{`v = ‹"{\"at\":\"2030-09-04T00:05:59Z\",\"n\":1}"¦"{ \"n\": 1, \"at\": \"${timestamp()}\" }"›`, ""},
		{`v = ‹sha1("x")¦"at ${timestamp()}"›`, ""},
		{`v = ‹"2030-09-04T00:05:59+00:00"¦timestamp()›`, ""},
	}
	for i := range examples {
		examples[i].locals = answers.Replace(examples[i].locals)
	}
	check(t, examples)
}

func TestDatesAreSteadyUntilTimePasses(t *testing.T) {
	const (
		sameYear = `‹"2031-01-01T00:00:00Z"¦plantimestamp()›`
		lastYear = `‹"2030-12-01T00:00:00Z"¦plantimestamp()›`
	)
	check(t, []example{
		{"owner = \"‹a¦b›\"\nv = \"${formatdate(\"YYYY\", " + sameYear + ")} ${local.owner}\"", `changed 1 was "a"`},
		{"owner = \"b\"\nv = \"${formatdate(\"YYYY\", " + lastYear + ")} ${local.owner}\"", `clock 2 was "2030"`},
		{"owner = \"‹a¦b›\"\nv = \"${substr(" + lastYear + ", 0, 4)} by ${local.owner}\"", `changed 1 was "a"; clock 2 was "2030"`},
		{"size = ‹1¦2›\nv = timecmp(" + lastYear + ", \"2040-01-01T00:00:00Z\") < 0 ? local.size : 0", "changed 1 was 1"},
		{"end = \"2031-01-01T00:00:00Z\"\nv = timecmp(" + lastYear + ", local.end) < 0 ? \"on\" : \"off\"", "clock 2 was -1"},
		{"end = \"‹2020¦2040›-01-01T00:00:00Z\"\nv = timecmp(" + lastYear + ", local.end) < 0 ? \"on\" : \"off\"", "changed 1"},
	})
}

func TestAnEditBesideTheYearInPlanText(t *testing.T) {
	const text = "locals {\nowner = \"‹a¦b›\"\nv = \"(c) ‹1987¦${formatdate(\"YYYY\", plantimestamp())}› ${local.owner}\"\n}"
	if got := blameIn(t, text, &plan.Plan{Form: plan.Text}); got != `changed 1 was "a"` {
		t.Errorf("got %s", got)
	}
}
