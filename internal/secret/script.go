package secret

import (
	"regexp"
	"strings"
)

var (
	word = regexp.MustCompile(`[\w-]+`)
	// keyHeader opens a private key, and bearer a token in an HTTP header.
	keyHeader = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`)
	bearer    = regexp.MustCompile(`(?i)(authorization: *\w+ ).*`)
)

// NamesSecret reports whether a name, such as that of an environment variable, says that its value is secret.
func NamesSecret(name string) bool { return isSecretName(name) }

// Script masks the lines of a script or a file that a value holds, and keeps their number. Nothing
// marks the secrets in such a text, so all that follows the name of one is hidden: the rest of its
// line, and the lines indented under it.
func Script(lines []string) []string {
	masked := make([]string, len(lines))
	inKey, under := false, -1
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if inKey = inKey || keyHeader.MatchString(line); inKey || under >= 0 && indent > under {
			masked[i] = line[:indent] + Mask
			inKey = inKey && !strings.Contains(line, "-----END")
			continue
		}
		under = -1
		for _, at := range word.FindAllStringIndex(line, -1) {
			if !NamesSecret(line[at[0]:at[1]]) {
				continue
			}
			if under = indent; at[1] < len(line) {
				line = line[:at[1]] + " " + Mask
			}
			break
		}
		masked[i] = bearer.ReplaceAllString(maskEmbedded(line), "${1}"+Mask)
	}
	return masked
}
