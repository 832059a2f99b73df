package web

import (
	"strings"
	"testing"

	"remit/internal/plan"
	filestarget "remit/internal/target/files"
)

func TestAWarningIsShownEscapedWithOrWithoutAReviewReason(t *testing.T) {
	for _, reason := range []string{"", "it is protected"} {
		body := filestarget.Step{Op: filestarget.Rename, ReviewReason: reason, Warning: "<b>\u202e"}
		step := body.Envelope()
		html, err := fragment("detail", detailOf(plan.Line{Step: &step}, false))
		if err != nil || !strings.Contains(html, `Warning: &lt;b&gt;\u202e.`) || !strings.Contains(html, reason) {
			t.Errorf("got %q, %v", html, err)
		}
	}
}
