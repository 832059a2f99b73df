package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// benchReview times a long plan in Chromium: until its page is drawn, and until the
// plan has been checked against the files and can be approved.
func benchReview() {
	home := newHome(numberedFiles(10_000))
	c := serve(home)
	defer c.stop()
	proposal, _ := call[struct{ ID string }](c, "propose_operations", args{"ops": []args{
		{"op": "move_matching", "glob": "*.txt", "recursive": true, "to": "0"},
		{"op": "move_matching", "path": "0", "glob": "{?,??}.txt", "to": "1"},
	}})
	page := command(home, "review")
	link := atTerminal(page, `http://\S+`)
	defer func() { check(page.Process.Signal(os.Interrupt)) }()

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost"),
	)
	// Without a deadline, a page that never meets a condition would be waited on for ever.
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(*runs+2)*30*time.Second)
	defer cancel()
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	defer quit()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	check(chromedp.Do(ctx, chromedp.Navigate(link), chromedp.Sleep(time.Second)))

	origin, _, _ := strings.Cut(link, "/link/")
	// timeUntil returns the time from the start of navigation to the first frame in which a
	// JavaScript condition holds.
	timeUntil := func(condition string) time.Duration {
		script := `new Promise(function look(found) {
			requestAnimationFrame(() => setTimeout(() =>
				` + condition + ` ? found(performance.now() * 1e6) : look(found)))})`
		return time.Duration(must(chromedp.Run(ctx, chromedp.Evaluate[float64](script, chromedp.EvalAwaitPromise))))
	}
	var drawn, ready []time.Duration
	for range *runs {
		check(chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(origin+"/plans/"+proposal.ID)))
		drawn = append(drawn, timeUntil(`document.querySelectorAll(".steps input").length == 10000`))
		ready = append(ready, timeUntil(`!document.querySelector("[data-approves]").disabled`))
	}
	reportLimit("Open a plan of 10,000 steps in Chromium", int(median(drawn)), 1000, "ms")
	reportFigure("The same, until it is checked and can be approved", millis(median(ready)))
}
