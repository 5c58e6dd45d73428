package facts

import (
	"math/big"
	"net/netip"
	"regexp"
	"strings"
	"time"
)

// The rules that need more than the two texts, or that give the stored spelling.
const (
	ruleReplace   = "replace"
	ruleMoved     = "moved"
	ruleAlias     = "alias"
	ruleLowerCase = "lower-case"
	ruleUnordered = "unordered"
)

// rule is a way in which two different texts can mean the same.
type rule struct {
	summary string
	same    func(written, stored string) bool
}

var rules = map[string]rule{
	ruleReplace:   {summary: "The API stores another spelling of this value."},
	ruleMoved:     {summary: "The API reads this value back in another argument."},
	ruleAlias:     {summary: "The API stores what the alias stands for."},
	ruleUnordered: {summary: "The API keeps this list in an order of its own."},
	ruleLowerCase: {"The API stores this value in lower case.",
		func(written, stored string) bool { return strings.ToLower(written) == stored }},
	"case":           {"The values differ only in letter case.", strings.EqualFold},
	"json":           {"The JSON documents differ only in layout or the order of keys.", sameDocument(asWritten)},
	"json-lists":     {"The JSON documents differ only in writing one value as a list.", sameDocument(unwrapped)},
	"json-defaults":  {"The JSON documents differ only in empty values.", sameDocument(withoutEmpty)},
	"policy":         {"The policies grant the same, in different words.", sameDocument(asPolicy)},
	"whitespace":     {"The values differ only in line endings or the white space around them.", sameBy(trimmed)},
	"trailing-dot":   {"The names differ only in a trailing dot.", sameDomain},
	"trailing-slash": {"The values differ only in a trailing slash.", sameBy(func(s string) string { return strings.TrimSuffix(s, "/") })},
	"version-prefix": {"The API stores the full version that the shorter one selects.", selectsVersion},
	"identifier":     {"One value is the short name or id of what the other names in full.", sameIdentifier},
	"revision":       {"The API stores the revision that the name selected.", selectsRevision},
	"address":        {"The values are two spellings of one address or range.", sameAddress},
	"instant":        {"The values are two spellings of one time.", sameInstant},
	"duration":       {"The values are two spellings of one duration.", sameDuration},
	"quantity":       {"The values are two spellings of one quantity.", sameQuantity},
}

func sameBy(canonical func(string) string) func(a, b string) bool {
	return func(a, b string) bool { return canonical(a) == canonical(b) }
}

func trimmed(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func sameDomain(a, b string) bool {
	a, b = strings.TrimSuffix(a, "."), strings.TrimSuffix(b, ".")
	return a == b && strings.Contains(a, ".") && !strings.Contains(a, " ")
}

func selectsVersion(written, stored string) bool {
	rest, found := strings.CutPrefix(stored, strings.TrimSuffix(written, ".x"))
	return found && written != "" && len(rest) > 1 && (rest[0] == '.' || rest[0] == '-')
}

func selectsRevision(written, stored string) bool {
	cut := strings.LastIndex(stored, ":")
	if cut < 0 || cut == len(stored)-1 || strings.Trim(stored[cut+1:], "0123456789") != "" {
		return false
	}
	return written == stored[:cut] || abbreviates(written, stored[:cut])
}

// fullIdentifier matches an ARN, and the paths and links by which Google and Azure name an object.
var fullIdentifier = regexp.MustCompile(`^(arn:[^:]+:[^:]+:[^:]*:[^:]*:|https://[a-z]+\.googleapis\.com/|projects/|/subscriptions/)`)

func sameIdentifier(a, b string) bool { return abbreviates(a, b) || abbreviates(b, a) }

func abbreviates(short, full string) bool {
	rest, found := strings.CutSuffix(full, short)
	return found && short != "" && fullIdentifier.MatchString(full) &&
		(strings.HasSuffix(rest, "/") || strings.HasSuffix(rest, ":"))
}

// sameAddress allows for the spellings of IPv6, for host bits that an API clears, and for /32.
func sameAddress(written, stored string) bool {
	parse := func(text string) netip.Prefix {
		if address, err := netip.ParseAddr(text); err == nil {
			return netip.PrefixFrom(address, address.BitLen())
		}
		prefix, _ := netip.ParsePrefix(text) // the zero value is not valid
		return prefix
	}
	a, b := parse(written), parse(stored)
	return a.IsValid() && (a == b || a.Masked() == b)
}

func sameInstant(written, stored string) bool {
	a, errA := time.Parse(time.RFC3339, written)
	b, errB := time.Parse(time.RFC3339, stored)
	return errA == nil && errB == nil && a.Equal(b)
}

func sameDuration(written, stored string) bool {
	a, errA := time.ParseDuration(written)
	b, errB := time.ParseDuration(stored)
	return errA == nil && errB == nil && a == b
}

var (
	quantityForm  = regexp.MustCompile(`^([0-9]{0,20}\.?[0-9]{1,20})([A-Za-z]{0,2})$`)
	quantityUnits = map[string]*big.Rat{
		"m": big.NewRat(1, 1e3), "": big.NewRat(1, 1),
		"k": big.NewRat(1e3, 1), "M": big.NewRat(1e6, 1), "G": big.NewRat(1e9, 1), "T": big.NewRat(1e12, 1),
		"Ki": big.NewRat(1<<10, 1), "Mi": big.NewRat(1<<20, 1), "Gi": big.NewRat(1<<30, 1), "Ti": big.NewRat(1<<40, 1),
	}
)

// sameQuantity compares amounts as Kubernetes writes them: 0.5 is 500m, and 1024Mi is 1Gi.
func sameQuantity(written, stored string) bool {
	parse := func(text string) *big.Rat {
		parts := quantityForm.FindStringSubmatch(text)
		if parts == nil || quantityUnits[parts[2]] == nil {
			return nil
		}
		amount, _ := new(big.Rat).SetString(parts[1]) // the pattern allows only decimals
		return amount.Mul(amount, quantityUnits[parts[2]])
	}
	a, b := parse(written), parse(stored)
	return a != nil && b != nil && a.Cmp(b) == 0
}
