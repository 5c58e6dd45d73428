package cause

// judge gives a cause its verdict and its confidence. Nothing else does.
func judge(c *Cause) {
	kind := c.Kind.definition()
	c.Verdict, c.Proven = kind.Verdict, c.grounds&kind.ProvenBy != 0 && !c.uncertain
	if c.meant || c.Kind == Edit && (c.destroys || c.empties || c.stalls || c.Origin == Pending) {
		c.Verdict = Review
	}
}
