package facts

// Trigger is an argument whose only purpose is to set a change of its object off.
type Trigger struct {
	Type     string // empty for every type
	Argument string
	Source   string
}

// IsTrigger reports whether the argument is a Trigger.
func (f *Facts) IsTrigger(typeName, argument string) bool {
	return first(f, typeName, func(in *file) []*Trigger { return in.Triggers },
		func(t *Trigger) bool { return (t.Type == "" || t.Type == typeName) && t.Argument == argument }) != nil
}
