package tasktools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/tools"
)

type taskListResult struct {
	Tasks []listedTask `json:"tasks"`
}

type listedTask struct {
	TaskID      string `json:"taskId"`
	Description string `json:"description,omitempty"`
	TimeoutMS   int64  `json:"timeoutMs"`
	Sandboxed   bool   `json:"sandboxed"`
}

func taskList() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "task_list",
		Title:       "List tasks",
		Kinds:       []policy.Kind{policy.Local},
		Description: "List the tasks, such as tests or a build, that task_run can run in a workspace.",
	}, func(_ context.Context, call *tools.Call, in tools.WorkspaceArg) (taskListResult, error) {
		call.Entry.Workspace = in.Workspace
		if err := tools.CheckOneWorkspace(call.Workspaces, in.Workspace); err != nil {
			return taskListResult{}, err
		}
		enabledIn, err := call.Workspaces.Find(taskWorkspace(call, in.Workspace), false)
		if err != nil {
			return taskListResult{}, err
		}
		call.Entry.Workspace = enabledIn.ID
		return taskListResult{
			Tasks: tools.Map(enabledIn.Tasks, func(id string) listedTask {
				declared := call.Workspaces.Policy.Tasks[id]
				return listedTask{
					TaskID:      id,
					Description: declared.Description,
					TimeoutMS:   declared.Timeout.Milliseconds(),
					Sandboxed:   declared.Sandbox != nil,
				}
			}),
		}, nil
	})
}
