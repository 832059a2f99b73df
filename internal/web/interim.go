package web

import (
	"html"

	"remit/internal/engine"
	"remit/internal/plan"
)

func interimPreview(loaded engine.Plan, _ []plan.Rejection) (string, error) {
	out := "<h1>" + html.EscapeString(plan.Headline(loaded.Steps)) + "</h1>"
	for _, step := range loaded.Steps {
		out += "<p>" + html.EscapeString(step.Summary()) + "</p>"
	}
	return out, nil
}
