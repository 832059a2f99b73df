package web

import (
	"fmt"

	"remit/internal/plan"
	"remit/internal/web/passage"
)

// A stepDetail is what is shown under a step.
type stepDetail struct {
	Warning      string
	Caution      string
	Irreversible string
	Passages     []passage.Passage
	Effects      []string
	Pages        []pageView
	Grids        []gridView
}

// A pageView is one page of a PDF that a step makes.
type pageView struct {
	Caption string
	Picture string // the address of its picture beneath the plan's steps, or "" if it has none
}

// detailOf returns nil for a step that has nothing to show beneath its line. If pictures is set, the pages of a PDF
// that it makes have them.
func detailOf(step plan.Line, pictures bool) *stepDetail {
	details := step.Body.Details()
	writes := details.Diff != "" || len(details.Effects) > 0 || len(details.Cells) > 0
	if !writes && !warns(step) {
		return nil
	}
	detail := &stepDetail{
		Warning:      step.WarningLine(),
		Caution:      step.Caution(),
		Irreversible: step.Irreversible,
		Passages:     passage.FromDiff(details.Diff, step.Effect == plan.Overwrites),
		Grids:        gridsOf(details.Cells),
	}
	if !details.Paged {
		detail.Effects = details.Effects
		return detail
	}
	for i, caption := range details.Effects {
		page := pageView{Caption: caption}
		if pictures {
			page.Picture = fmt.Sprintf("%d/pages/%d", step.Number, i+1)
		}
		detail.Pages = append(detail.Pages, page)
	}
	return detail
}

// warns reports whether a step has a warning, needs a person or cannot be undone.
func warns(step plan.Line) bool {
	return step.ReviewReason != "" || step.Warning != "" || step.Irreversible != ""
}
