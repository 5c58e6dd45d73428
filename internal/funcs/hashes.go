package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"strings"
)

// A digest is a hash and the spelling of its result. Each is a function of a string, and with
// "file" before its name, of a file.
type digest struct {
	hash  func() hash.Hash
	spell func([]byte) string
}

var digests = map[string]digest{
	"md5":          {md5.New, hex.EncodeToString},
	"sha1":         {sha1.New, hex.EncodeToString},
	"sha256":       {sha256.New, hex.EncodeToString},
	"sha512":       {sha512.New, hex.EncodeToString},
	"base64sha256": {sha256.New, base64.StdEncoding.EncodeToString},
	"base64sha512": {sha512.New, base64.StdEncoding.EncodeToString},
}

func (d digest) of(content io.Reader) (string, error) {
	state := d.hash()
	_, err := io.Copy(state, content)
	return d.spell(state.Sum(nil)), err
}

func hashes() table {
	all := table{}
	for name, digest := range digests {
		all[name] = ofText(func(text string) (string, error) { return digest.of(strings.NewReader(text)) })
	}
	return all
}
