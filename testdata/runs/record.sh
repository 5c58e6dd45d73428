#!/bin/sh
# usage: record.sh BINARY RUN [DIR]
# Applies RUN/before if it exists, plans RUN with the flags in RUN/flags, and keeps each form of
# that plan in DIR, by default RUN/BINARY. A plan that fails early saves nothing.
set -eu
binary=$1
run=$(cd "$2" && pwd)
out=${3:-$run/$1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
cd "$work"

if [ -d "$run/before" ]; then
	cp -R "$run/before/." .
	"$binary" init -input=false >/dev/null
	"$binary" apply -auto-approve >/dev/null
fi
cp -R "$run/." .
flags=$(cat flags 2>/dev/null || true)
"$binary" init -input=false >/dev/null
# shellcheck disable=SC2086
{
	"$binary" plan -json $flags >"$out/plan.jsonl" || true
	"$binary" plan -no-color -out=plan.tfplan $flags >"$out/plan.txt" 2>&1 || true
}
if [ -f plan.tfplan ]; then
	"$binary" show -json plan.tfplan >"$out/plan.json"
	cp plan.tfplan "$out"
fi
