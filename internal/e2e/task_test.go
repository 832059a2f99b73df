package e2e

type taskResult struct {
	ExitCode            *int
	Signal              string
	TimedOut, Truncated bool
	Stdout, Stderr      string
}

func (c *client) runTask() taskResult {
	c.t.Helper()
	return result[taskResult](c.call("task_run", args{"taskId": "t"}))
}
