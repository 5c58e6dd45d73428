package trial

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/plan"
)

// A saved plan holds its state in clear text, and a trial's plan must be readable. An override file
// cannot lift OpenTofu's encryption where it is enforced (mergeEnforceableTargetConfigs), so the copy
// goes without the state and plan blocks. Keys and methods stay, for terraform_remote_state.

const encryptionVariable = "TF_ENCRYPTION"

// unencrypted returns a file of the root module without those blocks. The rest keeps its positions.
func unencrypted(name string, text []byte) []byte {
	if !IsConfigFile(name) || !bytes.Contains(text, []byte("encryption")) {
		return text
	}
	return withoutTargets(text, strings.HasSuffix(name, ".json"), "terraform", "encryption")
}

// encryptionSetting returns TF_ENCRYPTION without those blocks, or nothing if it is not set.
func encryptionSetting() []string {
	text := strings.TrimSpace(os.Getenv(encryptionVariable))
	if text == "" {
		return nil
	}
	return []string{encryptionVariable + "=" + string(withoutTargets([]byte(text), strings.HasPrefix(text, "{")))}
}

// withoutTargets removes the blocks that lie inside the named ones. Text that does not parse is left for the tool to refuse.
func withoutTargets(text []byte, isJSON bool, inside ...string) []byte {
	if isJSON {
		var document any
		decoder := json.NewDecoder(bytes.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&document) != nil || !dropTargets(document, inside) {
			return text
		}
		encoded, _ := json.Marshal(document) // it was JSON
		return encoded
	}
	file, problems := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	if problems.HasErrors() {
		return text
	}
	text = bytes.Clone(text)
	blankTargets(text, file.Body.(*hclsyntax.Body), inside)
	return text
}

func blankTargets(text []byte, body *hclsyntax.Body, inside []string) {
	for _, block := range body.Blocks {
		if len(inside) > 0 && block.Type == inside[0] {
			blankTargets(text, block.Body, inside[1:])
		} else if len(inside) == 0 && (block.Type == "state" || block.Type == "plan") {
			for i := block.Range().Start.Byte; i < block.Range().End.Byte; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
}

func dropTargets(document any, inside []string) (dropped bool) {
	switch document := document.(type) {
	case []any:
		for _, element := range document {
			dropped = dropTargets(element, inside) || dropped
		}
	case map[string]any:
		if len(inside) > 0 {
			return dropTargets(document[inside[0]], inside[1:])
		}
		dropped = document["state"] != nil || document["plan"] != nil
		delete(document, "state")
		delete(document, "plan")
	}
	return dropped
}

// restoreSources gives a trial's plan the root module's files as the user will have them, since
// later fixes are made on those.
func (c *Copy) restoreSources(planned *plan.Plan, edited Files) {
	if planned.Snapshot == nil {
		return
	}
	own := rootFiles(c.origin.Snapshot)
	files := rootFiles(planned.Snapshot)
	delete(files, overrideFile)
	for name := range files {
		if text, ok := edited[name]; ok {
			files[name] = text
		} else if text, ok := own[name]; ok {
			files[name] = text
		}
	}
}

func rootFiles(snapshot *plan.Snapshot) map[string][]byte {
	for _, module := range snapshot.Modules {
		if module.Key == "" {
			return module.Files
		}
	}
	return nil
}
