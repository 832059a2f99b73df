package files

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"remit/internal/document/extract"
	"remit/internal/document/taken"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

var placeholder = lazyRegexp(`\{[^{}]*\}`)

var placeholders = []string{"{year}", "{month}", "{day}", "{taken_year}", "{taken_month}", "{taken_day}", "{ext}"}

// errUndated is how a move by the date taken says that its file has none.
var errUndated = errors.New("it has no date taken")

// expandMoveMatching adds one move for each file that a glob matches.
func (d *drafter) expandMoveMatching(ctx context.Context, op resolvedOperation) error {
	for _, name := range placeholder().FindAllString(op.To, -1) {
		if !slices.Contains(placeholders, name) {
			return reject(plan.InvalidOperation,
				"%s is not a placeholder. Use one of %s.", name, strings.Join(placeholders, ", "))
		}
	}
	to := d.toward(op.Operation)
	if _, err := to.tree.Locate(ctx, op.To); err != nil {
		return err
	}

	var inPlace int
	var undated, online []string
	err := d.eachMatch(ctx, op, func(step *Step) error {
		step.Op, step.Matched = Move, true
		folder, err := d.fillPlaceholders(ctx, op.To, step.Path)
		if errors.Is(err, errUndated) {
			undated = append(undated, step.Path)
			return nil
		}
		if errors.Is(err, tree.ErrOnlineOnly) { // its date taken is in its content
			online = append(online, step.Path)
			return nil
		}
		if err == nil {
			err = to.setDestination(ctx, step, tree.Name(step.Path), folder+"/")
		}
		if err == nil {
			err = d.place(step)
		}
		if err == nil && step.qualifiedDestination() == step.qualifiedPath() {
			inPlace++
			return nil
		}
		if err == nil {
			err = d.settleConflict(ctx, step, op.OnConflict)
		}
		if err != nil {
			return err
		}
		return d.addMove(ctx, *step)
	})

	d.noteOnline(op, "online-only file", online)
	if inPlace > 0 {
		d.addNote("%s passed over %s already in place.", nameOperation(op.index), text.Count(inPlace, "file"))
	}
	if len(undated) > 0 {
		d.addNote("%s leaves %s with no date taken in place, such as %s. "+
			"{year} and {month} go by the time of modification instead.",
			nameOperation(op.index), text.Count(len(undated), "file"), text.Escape(undated[0]))
	}
	return err
}

// fillPlaceholders returns a destination with its placeholders filled in for one file.
func (d *drafter) fillPlaceholders(ctx context.Context, to, file string) (string, error) {
	if !strings.Contains(to, "{") {
		return to, nil
	}
	info, err := d.sim.Stat(ctx, file)
	if err != nil {
		return "", err
	}
	modified := cmp.Or(info.ModTime, d.now) // it has none if an earlier step writes the file
	var made time.Time
	if strings.Contains(to, "{taken_") {
		if made, err = d.dateTaken(ctx, file, info); err != nil {
			return "", err
		}
	}
	ext := strings.ToLower(strings.TrimPrefix(path.Ext(strings.TrimLeft(tree.Name(file), ".")), "."))
	return strings.NewReplacer(
		"{year}", modified.Format("2006"), "{month}", modified.Format("01"), "{day}", modified.Format("02"),
		"{taken_year}", made.Format("2006"), "{taken_month}", made.Format("01"), "{taken_day}", made.Format("02"),
		"{ext}", cmp.Or(ext, "no-extension"),
	).Replace(to), nil
}

// dateTaken returns when a photo or a video was made, by the clock where it was made. If it records only the
// instant, this machine's clock stands in.
func (d *drafter) dateTaken(ctx context.Context, path string, info tree.Info) (time.Time, error) {
	if !extract.MayHaveDate(path, info) {
		return time.Time{}, errUndated
	}
	file, err := d.sim.Open(ctx, path)
	if err != nil {
		return time.Time{}, err
	}
	defer file.Close()
	switch date, err := d.documents.Taken(ctx, file); {
	case err != nil:
		return time.Time{}, rejectUnreadable(path, err)
	case date.IsZero():
		return time.Time{}, errUndated
	case date.Clock == taken.UTC:
		return date.Time.Local(), nil
	default:
		return date.Time, nil
	}
}
