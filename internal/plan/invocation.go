package plan

// Invocation is how a run was given its variables. No form of plan holds that, so it is known only
// where tfblame ran the plan itself.
type Invocation struct {
	// Environment names the variables that have a TF_VAR_ setting. Every file and flag overrides those.
	Environment []string
	// Flags are the -var and -var-file flags, in rising precedence. They override the files that load by default.
	Flags []VariableFlag
	// Wrapped is set where Terragrunt ran the plan, and may have passed files that Flags lacks.
	Wrapped bool
	// Remote is set where the backend may have planned elsewhere, with variables of its own.
	Remote bool
}

// VariableFlag is a -var, which has a Variable, or a -var-file, which has a File.
type VariableFlag struct {
	Variable, File string
	// Where is a phrase, such as "on the command line" or "in TF_CLI_ARGS_plan".
	Where string
}

// Files lists the -var-file flags' files, in rising precedence.
func (i *Invocation) Files() (names []string) {
	for _, flag := range i.Flags {
		if flag.File != "" {
			names = append(names, flag.File)
		}
	}
	return names
}
