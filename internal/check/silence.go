package check

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const directive = "tfblame:ignore"

// silencers holds the comments that silence a rule on one line.
type silencers struct {
	lines    map[silenced]bool
	warnings []string
}

type silenced struct {
	rule, file string
	line       int
}

func (c *silencers) silence(f *Finding) bool {
	return c.lines[silenced{f.Rule, f.Range.Filename, f.Range.Start.Line}]
}

func readSilencers(s *checker) *silencers {
	c := &silencers{lines: map[silenced]bool{}}
	for _, name := range slices.Sorted(maps.Keys(s.config.Sources)) {
		if source := s.config.Sources[name]; bytes.Contains(source, []byte(directive)) {
			tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos) // it has been parsed already
			c.read(tokens)
		}
	}
	return c
}

// read applies a comment after code to its own line, and any other to the next line of code.
func (c *silencers) read(tokens hclsyntax.Tokens) {
	var waiting []string
	codeLine := 0
	for _, token := range tokens {
		file, line := token.Range.Filename, token.Range.Start.Line
		if token.Type == hclsyntax.TokenNewline {
			continue
		}
		if token.Type == hclsyntax.TokenComment {
			waiting = append(waiting, c.ruleIn(token)...)
		} else {
			codeLine = line
		}
		if line == codeLine {
			for _, rule := range waiting {
				c.lines[silenced{rule, file, line}] = true
			}
			waiting = nil
		}
	}
}

// ruleIn returns the rule that a comment silences, if it is well formed.
func (c *silencers) ruleIn(comment hclsyntax.Token) []string {
	words := strings.Fields(strings.Trim(string(comment.Bytes), "#/* \t\r\n"))
	problem := ""
	switch {
	case len(words) == 0 || words[0] != directive:
		return nil
	case len(words) == 1 || !IsRule(words[1]):
		problem = "names no rule that `tfblame rules` lists"
	case len(words) == 2:
		problem = "needs a reason after the rule"
	default:
		return words[1:2]
	}
	at := comment.Range
	c.warnings = append(c.warnings, fmt.Sprintf("%s:%d: %s %s, so it silences nothing", at.Filename, at.Start.Line, directive, problem))
	return nil
}
