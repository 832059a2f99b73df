package doctor

import (
	"context"
	"fmt"

	"remit/internal/fault"
	"remit/internal/feature/task"
	"remit/internal/policy"
	"remit/internal/workspace"
)

// checkTasks warns of a workspace's tasks that cannot run, and of any that could run code which the
// assistant wrote and nobody reviewed.
func checkTasks(ctx context.Context, found *Diagnosis, set workspace.Set, declared policy.Workspace) {
	if len(declared.Tasks) == 0 {
		return
	}
	w, err := set.Open(ctx, declared.ID, false)
	if err != nil {
		return // the workspace's own check says why
	}
	defer w.Close()

	for _, id := range declared.Tasks {
		check := Task.of(id + " in " + declared.ID)
		if _, err := task.Prepare(ctx, set, w, id); err != nil {
			found.warn(check, fault.From(err).Message)
		} else if set.Policy.Tasks[id].Sandbox == nil {
			found.add(check, "runs as you, with no sandbox", nil)
		} else {
			found.add(check, "runs in a sandbox", nil)
		}
	}

	for _, other := range set.Served {
		if other.Writes == policy.WritesAuto && task.Overlap(other.Path, declared.Path) {
			found.warn(TasksIn.of(declared.ID),
				fmt.Sprintf("Workspace %q has `writes: auto` beside a task, which is code execution: "+
					"the assistant can write code and run it with nobody's approval. "+
					"Set `writes: review` unless you mean that.", other.ID))
		}
	}
}
