package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/tree"
)

// A rejectionError leaves one operation or step out of a plan. An error that asRejection does not
// recognise stops the whole plan.
type rejectionError struct {
	reason plan.Reason
	detail string
}

func (r *rejectionError) Error() string { return r.detail }

// Reject returns an error that leaves one operation or step out of a plan. It is for a Planner.
func Reject(reason plan.Reason, format string, args ...any) error {
	return reject(reason, format, args...)
}

func reject(reason plan.Reason, format string, args ...any) error {
	return &rejectionError{reason: reason, detail: fmt.Sprintf(format, args...)}
}

// Rejection reports err against one operation or step. An error that should stop the whole
// plan comes back as it is.
func Rejection(index int, summary string, err error) (plan.Rejection, error) {
	rejected := asRejection(err)
	if rejected == nil {
		return plan.Rejection{}, err
	}
	return plan.Reject(index, summary, rejected.reason, rejected.detail), nil
}

// reasonOf lists the codes of the faults that reject one step, with the reason that is given for
// each.
var reasonOf = map[fault.Code]plan.Reason{
	fault.OutsideWorkspace:  plan.OutsideWorkspace,
	fault.NotGranted:        plan.NotGranted,
	fault.NotFound:          plan.UnknownFile,
	fault.AccessDenied:      plan.AccessDenied,
	fault.ToolNotAllowed:    plan.OpNotAllowed,
	fault.MutationsDisabled: plan.OpNotAllowed,
	fault.OnlineOnly:        plan.OnlineOnly,
	fault.InvalidArgument:   plan.InvalidName,
}

// asRejection returns err as the rejection of one step, or nil if it should stop the whole plan.
func asRejection(err error) *rejectionError {
	if rejected, ok := errors.AsType[*rejectionError](err); ok {
		return rejected
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		if errors.Is(err, tree.ErrAmbiguous) {
			return &rejectionError{reason: plan.AmbiguousMatch, detail: coded.Message}
		}
		if reason, ok := reasonOf[coded.Code]; ok {
			return &rejectionError{reason: reason, detail: coded.Message}
		}
		return nil
	}
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return &rejectionError{
			reason: plan.UnknownFile,
			detail: "Something on the path does not exist. List the folder and propose again.",
		}
	case errors.Is(err, tree.ErrInUse):
		return &rejectionError{reason: plan.AccessDenied, detail: "Another program has it open. Close it there."}
	case errors.Is(err, fs.ErrPermission):
		return &rejectionError{
			reason: plan.AccessDenied,
			detail: "The system does not let Remit look there. " +
				fault.PermissionAdvice(err, "Check the permissions."),
		}
	case errors.Is(err, tree.ErrWrongKind):
		return &rejectionError{
			reason: plan.NotAFolder,
			detail: "The path leads through something that is not a folder. Choose another.",
		}
	}
	return nil
}
