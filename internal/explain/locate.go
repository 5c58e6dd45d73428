package explain

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
)

// Locate turns a range into a location with its masked line. A zero range gives nil.
func Locate(secrets *secret.Masker, at hcl.Range) *report.Location {
	if at.Filename == "" {
		return nil
	}
	return &report.Location{File: at.Filename, Line: at.Start.Line, Column: at.Start.Column, Source: secrets.Line(at.Filename, at.Start.Line)}
}
