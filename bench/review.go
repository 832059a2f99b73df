package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// reviewing times a long plan in Chromium: until its page is drawn, and until the
// plan has been checked against the files and can be approved.
func reviewing() {
	home := newHome(numbered(10_000))
	c := serve(home)
	defer c.stop()
	proposal, _ := call[struct{ ID string }](c, "propose_operations",
		args{"ops": []args{{"op": "move_matching", "glob": "*.txt", "recursive": true, "to": "0"}, {"op": "move_matching", "path": "0", "glob": "{?,??}.txt", "to": "1"}}})
	page := command(home, "review")
	link := atTerminal(page, `http://\S+`)
	defer func() { check(page.Process.Signal(os.Interrupt)) }()

	ctx, quit := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost"))...)
	defer quit()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	check(chromedp.Do(ctx, chromedp.Navigate(link), chromedp.Sleep(time.Second)))

	origin, _, _ := strings.Cut(link, "/link/")
	since := func(condition string) time.Duration {
		return time.Duration(must(chromedp.Run(ctx, chromedp.Evaluate[float64](`new Promise(function look(found) {
			requestAnimationFrame(() => setTimeout(() => `+condition+` ? found(performance.now() * 1e6) : look(found)))})`, chromedp.EvalAwaitPromise))))
	}
	var drawn, ready []time.Duration
	for range *runs {
		check(chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(origin+"/plans/"+proposal.ID)))
		drawn = append(drawn, since(`document.querySelectorAll(".steps input").length == 10000`))
		ready = append(ready, since(`!document.querySelector("[data-approves]").disabled`))
	}
	bound("Open a plan of 10,000 steps in Chromium", int(median(drawn)), 1000, "ms")
	figure("The same, until it is checked and can be approved", millis(median(ready)))
}
