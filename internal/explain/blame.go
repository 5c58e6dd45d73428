package explain

import (
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/report"
)

var origins = map[cause.Origin]report.Origin{cause.SinceBase: report.OriginPullRequest, cause.Pending: report.OriginPending}

// Blame adds to the report the commit that brought each cause about. What no commit caused has none.
// On an error, the other causes are still blamed.
func (a *Analysis) Blame(r *report.Report) error {
	if a.Checkout == nil {
		return nil
	}
	placeOf := func(c *cause.Cause) history.Place { return history.Place{File: c.At.Filename, Line: c.At.Start.Line} }
	var places []history.Place
	for _, c := range a.Causes {
		if c.ByLine && c.At.Filename != "" {
			places = append(places, placeOf(c))
		}
	}
	blames, err := a.Checkout.Repo.Blame(places, a.Config.Sources)
	for i, c := range a.Causes {
		commit, uncommitted := c.Commit, c.Uncommitted
		if line := blames[placeOf(c)]; c.ByLine && line.Status == history.Committed {
			commit = &line.Commit
		} else if c.ByLine {
			uncommitted = line.Status == history.Uncommitted
		}
		if commit != nil {
			r.Causes[i].Blame = &report.Blame{Commit: commit.Hash, Author: commit.Author, Date: commit.Date, Subject: a.Secrets.Redact(commit.Subject), Branch: c.Branch}
		} else if uncommitted {
			r.Causes[i].Blame = &report.Blame{Uncommitted: true}
		}
	}
	return err
}
