package read

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// unit is the output of one root module, as Terraform printed it.
type unit struct {
	name  string
	lines []string
	// errors are those that Terragrunt itself logged for the unit.
	errors []string
}

var (
	// copiedEscapes are the spellings that the escape character gets in a copy.
	copiedEscapes = strings.NewReplacer("^[[", "\x1b[", "←[", "\x1b[", "␛[", "\x1b[", "\uFFFD[", "\x1b[")
	// bareColour is what is left where the escape character was dropped.
	bareColour    = regexp.MustCompile(`\[[0-9;]{1,8}m`)
	hasBareColour = regexp.MustCompile(`(?m)^ *\[[01]m`)

	// commentBreak is what Atlantis puts between two comments. It can fall in the middle of a line.
	commentBreak = regexp.MustCompile("\n(?:```\n)?(?:</details>\n)?(?:<br>\n)?\n*\\**Warning\\**: Output length greater than max comment size" +
		`(?s:.*?)Continued (?:\w+ output )?from previous comment\.\n+(?:(?:<details><summary>)?Show Output(?:</summary>)?\n+)?` + "(?:```diff\n)?")

	// timestamp is a CI system's prefix. `gh run view --log` puts the job and the step before it,
	// and GitLab the stream after it.
	timestamp = regexp.MustCompile(`^(?:([^\t]+)\t[^\t]+\t)?\x{FEFF}?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?(?: \d\d[OE][ +]| |$)`)
	// terragruntPrefix and terragruntPairs capture the unit.
	terragruntPrefix = regexp.MustCompile(`^(?:\d\d:\d\d:\d\d\.\d+ )?STD(?:OUT|ERR) +(?:\[([^\]]*)\] )?(?:[\w./-]+:(?: |$))?`)
	terragruntPairs  = regexp.MustCompile(`^time=\S+ level=std(?:out|err) (?:prefix=\[?(.*?)\]? )?(?:[\w-]+=\S* )*?msg=`)
	terragruntError  = regexp.MustCompile(`^(?:\d\d:\d\d:\d\d\.\d+ ERROR +(?:\[([^\]]*)\] )?|time=\S+ level=error (?:prefix=\[?(.*?)\]? )?(?:[\w-]+=\S* )*?msg=)`)
	terragruntOwn    = regexp.MustCompile(`^(?:\d\d:\d\d:\d\d\.\d+ (?:TRACE|DEBUG|INFO|WARN|ERROR) |time=\S+ level=)`)
	// label is a prefix that ordinary text could start with too: "[unit] ", "service | ", "> ", a time.
	label = regexp.MustCompile(`^(?:\[([^\]"]+)\]|([\w.-]+) +\||>|\d\d:\d\d:\d\d ?)(?: |$)`)
)

// unwrap removes what terminals, CI systems and wrappers add, and parts units that ran side by side.
func unwrap(text string) []*unit {
	// A copy from a web page has no-break spaces. Terraform escapes those in a quoted string.
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	if strings.Contains(text, "from previous comment.") {
		text = commentBreak.ReplaceAllString(text, "")
	}
	text = withoutColour(text)
	var units unitSet
	for line := range strings.SplitSeq(text, "\n") {
		units.addWrapped(line)
	}
	var labelled unitSet
	for _, u := range units.list {
		labelled.addLabelled(u)
	}
	return labelled.list
}

func withoutColour(text string) string {
	if !strings.Contains(text, "\x1b") && strings.Contains(text, "[0m") {
		if text = copiedEscapes.Replace(text); !strings.Contains(text, "\x1b") && hasBareColour.MatchString(text) {
			return bareColour.ReplaceAllString(text, "")
		}
	}
	// A regular expression would take several times as long as all the rest of the reading.
	first, codes, coloured := strings.Cut(text, "\x1b[")
	if !coloured {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	out.WriteString(first)
	for part := range strings.SplitSeq(codes, "\x1b[") {
		if part = strings.TrimLeft(part, "0123456789;?"); part != "" {
			out.WriteString(part[1:])
		}
	}
	return out.String()
}

type unitSet struct {
	list   []*unit
	byName map[string]*unit
}

func (s *unitSet) add(name, line string) {
	u := s.named(name)
	u.lines = append(u.lines, line)
}

func (s *unitSet) addErrors(name string, lines ...string) {
	u := s.named(name)
	u.errors = append(u.errors, lines...)
}

func (s *unitSet) named(name string) *unit {
	u := s.byName[name]
	if u == nil {
		if u = (&unit{name: name}); s.byName == nil {
			s.byName = map[string]*unit{}
		}
		s.byName[name], s.list = u, append(s.list, u)
	}
	return u
}

func (s *unitSet) addWrapped(line string) {
	if line == "" || line[0] == ' ' {
		s.add("", line)
		return
	}
	job, line, _ := cutPrefix(timestamp, line)
	if name, rest, ok := cutPrefix(terragruntPrefix, line); ok {
		s.add(cmp.Or(name, job), rest)
	} else if name, rest, ok := cutPrefix(terragruntPairs, line); ok {
		s.add(cmp.Or(name, job), rest)
	} else if record, ok := terragruntRecord(line); ok {
		switch record.Level {
		case "stdout", "stderr":
			for line := range strings.SplitSeq(withoutColour(strings.TrimSuffix(record.Msg, "\n")), "\n") {
				s.add(cmp.Or(record.Prefix, record.WorkingDir, job), line)
			}
		case "error":
			s.addErrors(cmp.Or(record.Prefix, record.WorkingDir, job), strings.Split(withoutColour(record.Msg), "\n")[0])
		}
	} else if name, rest, ok := cutPrefix(terragruntError, line); ok {
		s.addErrors(cmp.Or(name, job), rest)
	} else if !terragruntOwn.MatchString(line) {
		s.add(job, strings.TrimPrefix(line, "##[error]"))
	}
}

// addLabelled strips a label only where the log shows it ahead of a line that is surely Terraform's.
func (s *unitSet) addLabelled(u *unit) {
	if len(u.errors) > 0 {
		s.addErrors(u.name, u.errors...)
	}
	proven := map[string]bool{}
	for _, line := range u.lines {
		if name, rest, ok := cutPrefix(label, line); ok && !proven[name] &&
			(isLandmark(strings.TrimSpace(rest)) || strings.HasPrefix(rest, `{"@level"`)) {
			proven[name] = true
		}
	}
	for _, line := range u.lines {
		if name, rest, ok := cutPrefix(label, line); ok && proven[name] {
			s.add(cmp.Or(name, u.name), rest)
		} else {
			s.add(u.name, line)
		}
	}
}

// cutPrefix removes the match of an anchored pattern, and returns the first group that has text.
func cutPrefix(pattern *regexp.Regexp, line string) (name, rest string, ok bool) {
	if line == "" || line[0] == ' ' {
		return "", line, false
	}
	match := pattern.FindStringSubmatch(line)
	if match == nil {
		return "", line, false
	}
	return cmp.Or(match[1:]...), line[len(match[0]):], true
}

type logEntry struct {
	Level, Msg, Prefix string
	WorkingDir         string `json:"working-dir"`
}

func terragruntRecord(line string) (entry logEntry, ok bool) {
	ok = strings.HasPrefix(line, "{") && strings.Contains(line, `"msg"`) && json.Unmarshal([]byte(line), &entry) == nil
	return entry, ok && entry.Level != ""
}
