package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A declaration is a top-level block with its overrides merged in.
type declaration struct {
	*hclsyntax.Block
	written *hclsyntax.Block // before any override; nil in JSON and in a generated file
	inCheck bool
}

// A directory is the merged content of one module's files, shared by all its calls.
type directory struct {
	declarations []*declaration
	named        map[string]*declaration
	locals       hclsyntax.Attributes
	sources      map[string][]byte
}

// splitName takes a configuration file's name apart. The language is "" for any other file.
func splitName(name string) (stem, language string) {
	if strings.HasPrefix(name, ".") {
		return "", ""
	}
	for _, language := range []string{".tf", ".tofu"} {
		if stem, ok := strings.CutSuffix(strings.TrimSuffix(name, ".json"), language); ok {
			return stem, language
		}
	}
	return "", ""
}

func isOverride(name string) bool {
	stem, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// configurationFiles picks the files of a module from a sorted listing, overrides last. In
// OpenTofu x.tofu hides x.tf. Terraform ignores x.tofu, but then a module needs some .tf file.
func configurationFiles(names []string, tofu bool) []string {
	tofu = tofu || !slices.ContainsFunc(names, func(name string) bool {
		_, language := splitName(name)
		return language == ".tf"
	})
	var primary, overrides []string
	for _, name := range names {
		stem, language := splitName(name)
		_, hidden := slices.BinarySearch(names, stem+".tofu"+strings.TrimPrefix(name, stem+language))
		switch {
		case language == "", language == ".tofu" && !tofu, language == ".tf" && tofu && hidden:
		case isOverride(name):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

var labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1, "provider": 1}

func (d *directory) add(blocks hclsyntax.Blocks, override, inCheck bool) error {
	for _, block := range blocks {
		var err error
		switch block.Type {
		case "locals":
			err = d.addLocals(block, override)
		case "check":
			if !inCheck {
				err = d.add(block.Body.Blocks, override, true)
			}
		default:
			err = d.declare(block, override, inCheck)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *directory) addLocals(block *hclsyntax.Block, override bool) error {
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		attribute := block.Body.Attributes[name]
		if first := d.locals[name]; first != nil && !override {
			return errorAt(attribute.NameRange, "local %q is already defined at %s:%d", name, first.NameRange.Filename, first.NameRange.Start.Line)
		}
		d.locals[name] = attribute
	}
	return nil
}

func (d *directory) declare(block *hclsyntax.Block, override, inCheck bool) error {
	declared := &declaration{Block: block, inCheck: inCheck}
	if file := block.TypeRange.Filename; strings.HasSuffix(file, ".tf") || strings.HasSuffix(file, ".tofu") {
		declared.written = block
	}
	if labels, named := labelCounts[block.Type]; named {
		if len(block.Labels) != labels {
			return errorAt(block.TypeRange, "a %s block needs %d labels, and this one has %d", block.Type, labels, len(block.Labels))
		}
		name := block.Type + " " + strings.Join(block.Labels, ".")
		if alias := Text(block.Body.Attributes["alias"]); block.Type == "provider" && alias != "" {
			name += "." + alias
		}
		if first := d.named[name]; first != nil {
			if !override {
				return errorAt(block.TypeRange, "%q is already declared at %s:%d", name, first.TypeRange.Filename, first.TypeRange.Start.Line)
			}
			first.Block = overridden(first.Block, block)
			return nil
		}
		d.named[name] = declared
	}
	d.declarations = append(d.declarations, declared)
	return nil
}

// overridden replaces arguments one by one, and nested blocks type by type. Only lifecycle is merged.
func overridden(base, override *hclsyntax.Block) *hclsyntax.Block {
	body := *base.Body
	body.Attributes, body.Blocks = maps.Clone(body.Attributes), slices.Clone(body.Blocks)
	replaced := map[string]bool{}
	for name := range override.Body.Attributes {
		replaced[name] = true // JSON writes a block as an argument
	}
	for _, block := range override.Body.Blocks {
		replaced[BlockName(block)] = block.Type != "lifecycle"
	}
	maps.DeleteFunc(body.Attributes, func(name string, _ *hclsyntax.Attribute) bool { return replaced[name] })
	maps.Copy(body.Attributes, override.Body.Attributes)
	body.Blocks = slices.DeleteFunc(body.Blocks, func(block *hclsyntax.Block) bool { return replaced[BlockName(block)] })
	for _, block := range override.Body.Blocks {
		if block.Type == "lifecycle" {
			block = overridable(block)
		}
		body.Blocks = append(body.Blocks, block)
	}
	merged := *base
	merged.Body = &body
	return &merged
}

// overridable drops what Terraform does not take from an override's lifecycle block.
func overridable(lifecycle *hclsyntax.Block) *hclsyntax.Block {
	kept := *lifecycle
	kept.Body = without(lifecycle.Body, "replace_triggered_by")
	if ignored := kept.Body.Attributes["ignore_changes"]; ignored != nil {
		if list, ok := ignored.Expr.(*hclsyntax.TupleConsExpr); ok && len(list.Exprs) == 0 {
			delete(kept.Body.Attributes, "ignore_changes")
		}
	}
	return &kept
}

// without copies a body, less the arguments and blocks of the given names. It lifts the content of
// a "_" block, which is how an argument takes the name of a meta-argument.
func without(body *hclsyntax.Body, names ...string) *hclsyntax.Body {
	rest := &hclsyntax.Body{Attributes: maps.Clone(body.Attributes), SrcRange: body.SrcRange, EndRange: body.EndRange}
	for _, name := range names {
		delete(rest.Attributes, name)
	}
	for _, block := range body.Blocks {
		if block.Type == "_" {
			maps.Copy(rest.Attributes, block.Body.Attributes)
			rest.Blocks = append(rest.Blocks, block.Body.Blocks...)
		} else if !slices.Contains(names, block.Type) {
			rest.Blocks = append(rest.Blocks, block)
		}
	}
	return rest
}

// IsModuleFile reports whether a file of this name can be part of a module.
func IsModuleFile(name string) bool {
	_, language := splitName(name)
	return language != ""
}

// AltersSiblings reports whether a file of this name changes what other files in its directory give,
// merely by being there.
func AltersSiblings(name string) bool {
	_, language := splitName(name)
	return isOverride(name) || language == ".tofu" || strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}
