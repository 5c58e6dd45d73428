package secret

import (
	"regexp"
	"strings"
	"sync"
)

const nameSuffix = `(?:[_-]?(?:value|string|text|data|json|hash|pem|pkcs8|openssh|wo|base64|b64|base|\d+))*$`

var (
	// passwordName matches the names that are never used for anything but a secret.
	passwordName = regexp.MustCompile(`(?i)(?:pass(?:words?|wd|phrase)|[_-](?:pass|pwd)|(?:^|[_-])psk|` +
		`(?:private|secret|secret[_-]?access|api|pre[_-]?shared)[_-]?keys?)` + nameSuffix)
	// tokenName matches those that a provider may also give to the name or the id of something.
	tokenName = regexp.MustCompile(`(?i)(?:secret|token|credentials?|connection[_-]?string|` +
		`(?:access|licen[cs]e|account|shared|signing|auth|client|app|application|hmac|session|encryption|master|admin|integration)[_-]?key)` + nameSuffix)
	harmlessName = regexp.MustCompile(`(?i)(?:creation|idempotency|request|page|next)[_-]?token$|proxy[_-]?pass$|kms[_-]?(?:master|encryption)[_-]?key$`)
	// pluralName is for root variables alone. An argument of such a name mostly lists where secrets are kept.
	pluralName = regexp.MustCompile(`(?i)(?:secrets|tokens)$`)
)

// judged caches isSecretName, which is asked of every attribute of every change.
var judged sync.Map

// isSecretName reports whether a name says that its value is secret.
func isSecretName(name string) bool {
	secret, seen := judged.Load(name)
	if !seen {
		secret = (passwordName.MatchString(name) || tokenName.MatchString(name)) && !harmlessName.MatchString(name)
		judged.Store(name, secret)
	}
	return secret.(bool)
}

func isSecretVariable(name string) bool {
	return isSecretName(name) || pluralName.MatchString(name) && !strings.HasSuffix(name, "http_tokens")
}

var (
	// assignment finds `name = "text"` in HCL, JSON, YAML and shell scripts.
	assignment = regexp.MustCompile(`([\w-]+)(?:\\?["'])?[ \t]*[=:][ \t]*(\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[^\s,;&{}\[\]()"']+)`)
	// notLiteral is what such a name can be given without giving a secret away.
	notLiteral = regexp.MustCompile(`^(?:true|false|null|""|[=|>-]+|<<.*|"?\$.*|[a-z_][\w-]*\.[a-z_].*)$`)
	// urlPassword and privateKey are secrets by their form, under any name.
	urlPassword = regexp.MustCompile(`://[^\s/:@"']*:([^\s/@"'$%{(][^\s/@"'{]*)@`)
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`)
)

// embedded gives the byte ranges of the secrets that a text holds under a name, or in a known form.
// Where the text is code, what is followed by a bracket is a call, and no secret.
func embedded(text string) (spans [][2]int) {
	if !strings.ContainsAny(text, "=:-") {
		return nil
	}
	spans = labelledSpans(text)
	for from := 0; mayHoldName(text[from:]); {
		match := assignment.FindStringSubmatchIndex(text[from:])
		if match == nil {
			break
		}
		name, start, end := text[from+match[2]:from+match[3]], from+match[4], from+match[5]
		// An ARN has a colon on both sides of a word like "secret".
		inARN := from+match[2] > 0 && text[from+match[2]-1] == ':' && text[start-1] == ':'
		if from = start; isSecretName(name) && !inARN && !notLiteral.MatchString(text[start:end]) && !strings.HasPrefix(text[end:], "(") {
			spans, from = append(spans, [2]int{start, end}), end
		}
	}
	for marker, form := range map[string]*regexp.Regexp{"://": urlPassword, "PRIVATE KEY": privateKey} {
		if strings.Contains(text, marker) {
			for _, match := range form.FindAllStringSubmatchIndex(text, -1) {
				spans = append(spans, [2]int{match[2], match[3]})
			}
		}
	}
	return spans
}

// mayHoldName spares most texts the regular expression.
func mayHoldName(text string) bool {
	for i := range len(text) {
		for _, word := range wordsByInitial[text[i]|0x20] {
			if len(text)-i >= len(word) && strings.EqualFold(text[i:i+len(word)], word) {
				return true
			}
		}
	}
	return false
}

var wordsByInitial = [256][]string{'p': {"pass", "pwd", "psk"}, 's': {"secret"}, 't': {"token"}, 'k': {"key"}, 'c': {"credential", "connection"}}
