package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/chromedp"
)

// axeSource returns the script of axe-core, the accessibility checker, from the npm packages on NODE_PATH.
var axeSource = sync.OnceValues(func() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("NODE_PATH")) {
		if source, err := os.ReadFile(filepath.Join(dir, "axe-core", "axe.min.js")); err == nil {
			return string(source), nil
		}
	}
	return "", errors.New("axe-core is not on NODE_PATH")
})

// runAxe checks the page against WCAG 2.2 A and AA and axe's best practices, and lists each broken rule
// with its elements. Of a long list or table it checks the first 40 entries, since thousands take minutes.
const runAxe = `axe.run({exclude: [":is(li, tr):nth-child(n+41)"]}, {
	runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"],
	resultTypes: ["violations"],
	preload: false,
}).then(({violations}) => violations.map(({id, help, nodes}) =>
	id + ": " + help + nodes.map(node => "\n  " + node.html + "\n    " + node.failureSummary).join("")
).join("\n"))`

// checkAccessibility fails the test if axe-core finds a violation in the page as it is drawn now.
// Without axe-core it only says so, except in CI.
func (b *browser) checkAccessibility(name string) {
	b.t.Helper()
	source, err := axeSource()
	if err != nil {
		if os.Getenv("CI") != "" {
			b.t.Fatal(err)
		}
		b.t.Logf("the accessibility of %s is not checked: %v", name, err)
		return
	}
	if b.eval(`"axe" in window`) == "false" {
		_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool](source+"\n;true"))
		must(b.t, err)
	}
	// The bars that stay in view are put in the page's flow, or axe-core would report whichever control happens to be
	// scrolled half beneath one.
	const position = "document.querySelectorAll('.decide, .pinned').forEach(bar => bar.style.position = %q)"
	b.eval(fmt.Sprintf(position, "static"))
	defer b.eval(fmt.Sprintf(position, ""))
	if violations := b.eval(runAxe); violations != "" {
		b.t.Errorf("%s is not accessible:\n%s", name, violations)
	}
}
