package tasktools

import (
	"context"
	"time"

	"remit/internal/fault"
	"remit/internal/feature/task"
	"remit/internal/policy"
	"remit/internal/tools"
)

type taskRunArgs struct {
	tools.WorkspaceArg
	TaskID    string `json:"taskId" required:"true"`
	TimeoutMS int    `json:"timeoutMs" min:"1" doc:"Can only shorten the task's own time-out"`
}

type taskRunResult struct {
	TaskID     string `json:"taskId"`
	ExitCode   *int   `json:"exitCode,omitempty"`
	Signal     string `json:"signal,omitempty"`
	TimedOut   bool   `json:"timedOut"`
	DurationMS int64  `json:"durationMs"`
	Truncated  bool   `json:"truncated"`
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
}

func taskRun() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "task_run",
		Title: "Run task",
		Kinds: []policy.Kind{policy.Local},
		Description: "Run a fixed command from task_list and get its exit code and output. " +
			"Long output keeps its start and end. What it changes cannot be undone.",
		Effect: tools.Executes,
	}, func(ctx context.Context, call *tools.Call, args taskRunArgs) (taskRunResult, error) {
		w, err := call.Open(ctx, taskWorkspace(call, args.Workspace), args.TaskID, tools.ForReading)
		if err != nil {
			return taskRunResult{}, err
		}
		prepared, err := task.Prepare(ctx, call.Workspaces, w, args.TaskID)
		if err != nil {
			return taskRunResult{}, err
		}

		if asked := int64(args.TimeoutMS); 0 < asked && asked < prepared.Timeout.Milliseconds() {
			prepared.Timeout = time.Duration(asked) * time.Millisecond
		}
		if err := call.LogStart(); err != nil {
			return taskRunResult{}, err
		}
		budget := call.Limits().PageBytes
		ran, err := prepared.Run(ctx, budget)
		if err != nil {
			return taskRunResult{}, err
		}

		if ran.TimedOut {
			call.Entry.FailureReason = string(fault.Timeout)
		}
		return tools.Fit(budget, budget, func(share int) taskRunResult {
			stdout, cutOut := ran.Stdout.Text(share)
			stderr, cutErr := ran.Stderr.Text(share)
			return taskRunResult{
				TaskID:     args.TaskID,
				ExitCode:   ran.ExitCode,
				Signal:     ran.Signal,
				TimedOut:   ran.TimedOut,
				DurationMS: ran.Duration.Milliseconds(),
				Truncated:  cutOut || cutErr,
				Stdout:     stdout,
				Stderr:     stderr,
			}
		}), nil
	})
}
