package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

const azureSource = "azurerm"

var azureSuppressors = map[string]string{
	"suppress.CaseDifference": "case", "suppress.RFC3339Time": "instant", "pluginsdk.SuppressJsonDiff": "json",
}

// azureValidators gives the type whose id each validator accepts.
var azureValidators = map[string]string{
	"ValidateSubnetID": "azurerm_subnet", "ValidatePublicIPAddressID": "azurerm_public_ip",
	"ValidateAppServicePlanID": "azurerm_service_plan", "ValidateFirewallPolicyID": "azurerm_firewall_policy",
	"ValidateAvailabilitySetID": "azurerm_availability_set", "ValidatePublicIPPrefixID": "azurerm_public_ip_prefix",
	"ValidateProximityPlacementGroupID": "azurerm_proximity_placement_group",
}

// service is the Go code of one Azure service.
type service struct {
	functions map[string]*ast.FuncDecl     // a method is "Receiver.Name"
	models    map[string]map[string]string // struct, then field, to argument
}

func readAzureSource(sources fs.FS, into *findings) error {
	const root = "terraform-provider-azurerm/internal/services/"
	return eachFile(sources, root+"*/registration.go", func(registration string, _ []byte) error {
		s, dir := service{map[string]*ast.FuncDecl{}, map[string]map[string]string{}}, strings.TrimSuffix(registration, "registration.go")
		models, _ := fs.Glob(sources, dir+"models/*.go")
		files, _ := fs.Glob(sources, dir+"*.go")
		for _, file := range append(models, files...) {
			if err := s.parse(sources, file); err != nil {
				return err
			}
		}
		resources := s.resources()
		for _, typeName := range slices.Sorted(maps.Keys(resources)) {
			if create := resources[typeName].create; create != nil {
				s.findName(typeName, create, into)
			}
			if declaration := resources[typeName].schema; declaration != nil {
				describeArguments(typeName, "", declaration, into)
			}
		}
		return nil
	})
}

func (s service) parse(sources fs.FS, file string) error {
	if strings.HasSuffix(file, "_test.go") {
		return nil
	}
	text, err := fs.ReadFile(sources, file)
	if err != nil {
		return err
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for function := range nodes[*ast.FuncDecl](parsed) {
		name := function.Name.Name
		if function.Recv != nil {
			name = lastName(function.Recv.List[0].Type) + "." + name
		}
		s.functions[name] = function
	}
	for spec := range nodes[*ast.TypeSpec](parsed) {
		arguments := map[string]string{}
		for field := range nodes[*ast.Field](spec) {
			if field.Tag != nil && len(field.Names) > 0 {
				arguments[field.Names[0].Name], _, _ = strings.Cut(reflect.StructTag(literal(field.Tag)).Get("tfschema"), ",")
			}
		}
		s.models[spec.Name.Name] = arguments
	}
	return nil
}

type resourceCode struct{ schema, create *ast.FuncDecl }

// resources finds both styles: a function in the registration's map, and a struct with methods.
func (s service) resources() map[string]resourceCode {
	found := map[string]resourceCode{}
	for _, name := range slices.Sorted(maps.Keys(s.functions)) { // a type may be there in both
		function := s.functions[name]
		if receiver, typed := strings.CutSuffix(name, ".ResourceType"); typed && s.functions[receiver+".Create"] != nil {
			for typeName := range nodes[*ast.BasicLit](function) {
				found[literal(typeName)] = resourceCode{s.functions[receiver+".Arguments"], s.functions[receiver+".Create"]}
			}
		}
		if !strings.HasSuffix(name, ".SupportedResources") {
			continue
		}
		for pair := range nodes[*ast.KeyValueExpr](function) {
			found[literal(pair.Key)] = s.declaredBy(pair.Value)
		}
		for assignment := range nodes[*ast.AssignStmt](function) {
			if index, ok := assignment.Lhs[0].(*ast.IndexExpr); ok {
				found[literal(index.Index)] = s.declaredBy(assignment.Rhs[0])
			}
		}
	}
	return found
}

func (s service) declaredBy(call ast.Expr) resourceCode {
	code := resourceCode{schema: s.functions[lastName(call)]}
	if code.schema != nil {
		for pair := range nodes[*ast.KeyValueExpr](code.schema) {
			if key := lastName(pair.Key); (key == "Create" || key == "CreateContext") && code.create == nil {
				code.create = s.functions[lastName(pair.Value)]
			}
		}
	}
	return code
}

// findName reads which arguments make up the id, and whether a create refuses an id that exists.
// One that does not takes the object over, since Azure creates and updates by the same PUT.
func (s service) findName(typeName string, create *ast.FuncDecl, into *findings) {
	name := facts.UniqueName{Type: typeName, Source: azureSource, Inferred: true, Overwrites: true}
	var checked, stored []string
	for call := range nodes[*ast.CallExpr](create) {
		switch lastName(call.Fun) {
		case "ImportAsExistsError", "ResourceRequiresImport":
			checked = append(checked, s.argumentsBehind(call, create)...)
			name.Error, name.Inferred, name.Overwrites = "already exists", false, false
		case "SetId", "SetID":
			stored = append(stored, s.argumentsBehind(call, create)...)
		}
	}
	// An id that is read from the response depends on the whole request, so the checked one comes first.
	for _, arguments := range [][]string{checked, stored} {
		into.identity(slices.DeleteFunc(arguments, func(a string) bool { return !settable(typeName, a) }), name)
	}
}

// argumentsBehind follows a call's operands back through the function's variables to the configuration.
func (s service) argumentsBehind(call *ast.CallExpr, function *ast.FuncDecl) []string {
	assigned, models := map[string][]ast.Expr{}, map[string]map[string]string{}
	for spec := range nodes[*ast.ValueSpec](function) {
		models[spec.Names[0].Name] = s.models[lastName(spec.Type)]
	}
	for assignment := range nodes[*ast.AssignStmt](function) {
		for i, left := range assignment.Lhs {
			right := assignment.Rhs[min(i, len(assignment.Rhs)-1)]
			if variable, ok := left.(*ast.Ident); ok && assignment.Pos() < call.Pos() {
				assigned[variable.Name] = append(assigned[variable.Name], right)
				if composite, ok := right.(*ast.CompositeLit); ok {
					models[variable.Name] = s.models[lastName(composite.Type)]
				}
			}
		}
	}
	var arguments []string
	var follow func(ast.Node) bool
	follow = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			if method := lastName(node.Fun); (method == "Get" || method == "GetOk") && len(node.Args) == 1 {
				arguments = append(arguments, literal(node.Args[0]))
			}
		case *ast.SelectorExpr:
			if argument := models[lastName(node.X)][node.Sel.Name]; argument != "" {
				arguments = append(arguments, argument)
			} else {
				ast.Inspect(node.X, follow)
			}
			return false
		case *ast.Ident:
			sources := assigned[node.Name]
			delete(assigned, node.Name)
			for _, source := range sources {
				ast.Inspect(source, follow)
			}
		}
		return true
	}
	for _, operand := range call.Args {
		ast.Inspect(operand, follow)
	}
	return arguments
}

// describeArguments walks the literal of a schema, in which each string key is an argument.
func describeArguments(typeName, argument string, within ast.Node, into *findings) {
	ast.Inspect(within, func(node ast.Node) bool {
		pair, ok := node.(*ast.KeyValueExpr)
		switch {
		case ok && literal(pair.Key) != "":
			describeArguments(typeName, strings.TrimPrefix(argument+"."+literal(pair.Key), "."), pair.Value, into)
			return false
		case ok && lastName(pair.Key) == "DiffSuppressFunc":
			into.respelling(typeName, argument, azureSuppressors[types.ExprString(pair.Value)], azureSource)
		case ok && lastName(pair.Key) == "ValidateFunc":
			into.reference(reference{typeName, argument, azureValidators[lastName(pair.Value)], "id", azureSource})
		}
		return true
	})
}

// nodes yields the nodes of one type under a root, in the order of the text.
func nodes[T ast.Node](root ast.Node) func(func(T) bool) {
	return func(yield func(T) bool) {
		for node := range ast.Preorder(root) {
			if wanted, ok := node.(T); ok && !yield(wanted) {
				return
			}
		}
	}
}

// lastName returns Name from Name, pkg.Name, *Name and Name(...), and otherwise "".
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.StarExpr:
		return lastName(expr.X)
	case *ast.CallExpr:
		return lastName(expr.Fun)
	}
	return ""
}

// literal returns the value of a string literal, and otherwise "".
func literal(expr ast.Expr) (text string) {
	if basic, ok := expr.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(basic.Value)
	}
	return text
}
