package trash

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"remit/internal/app"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/target/files/local"
)

// A Pruning is what a prune is about to destroy: the undo data and the text of some chains of plans.
type Pruning struct {
	Plans []store.Proposal // the first of each chain, oldest first
	Usage local.Usages     // by chain

	home    *app.App
	session engine.Session
	cutoff  time.Time // a chain that is used after this is spared
}

// OlderThan returns the pruning of every finished chain that has not been used for some time.
func OlderThan(home *app.App, session engine.Session, age time.Duration) (Pruning, error) {
	return pruningBefore(home, session, home.Log.Now().Add(-age))
}

func pruningBefore(home *app.App, session engine.Session, cutoff time.Time) (Pruning, error) {
	usage, err := home.Keep.Usage()
	if err != nil {
		return Pruning{}, err
	}
	plans, err := session.Prunable(slices.Sorted(maps.Keys(usage)), cutoff)
	slices.SortStableFunc(plans, func(a, b store.Proposal) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	return Pruning{Plans: plans, Usage: usage, home: home, session: session, cutoff: cutoff}, err
}

// OfPlan returns the pruning of the chain that id is in, whatever its age. It has no Plans if the chain holds nothing
// to destroy.
func OfPlan(ctx context.Context, home *app.App, session engine.Session, id string) (Pruning, error) {
	named, err := session.Get(ctx, id)
	if err != nil {
		return Pruning{}, err
	}
	chain, err := session.Store.Chain(named.ChainID)
	if err != nil {
		return Pruning{}, err
	}
	unfinished, err := session.UnfinishedIn(chain)
	switch {
	case err != nil:
		return Pruning{}, err
	case unfinished.Status == store.Pending:
		return Pruning{}, fault.New(fault.InvalidArgument,
			"%[1]s is pending, so it has no undo data. To destroy its text, run `remit reject %[1]s` first.",
			unfinished.ID)
	case unfinished.ID != "":
		return Pruning{}, fault.New(fault.InvalidArgument,
			"%[1]s is unfinished (%[2]s), and still needs the undo data. "+
				"See `remit show %[1]s`, finish or undo it, and prune again.", unfinished.ID, unfinished.Status)
	}

	// The cutoff is the chain's last change, so that it is spared only if it is used after this.
	last := slices.MaxFunc(chain, func(a, b store.Proposal) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	pruning, err := pruningBefore(home, session, last.UpdatedAt)
	pruning.Plans = slices.DeleteFunc(pruning.Plans, func(p store.Proposal) bool { return p.ID != named.ChainID })
	return pruning, err
}

// IDs returns the ids of the Plans.
func (p Pruning) IDs() []string {
	ids := make([]string, len(p.Plans))
	for i, first := range p.Plans {
		ids[i] = first.ID
	}
	return ids
}

// Total is how much undo data would be destroyed.
func (p Pruning) Total() local.Usage { return p.Usage.Total(p.IDs()) }

// Digest identifies what would be destroyed. It changes when a chain joins or leaves, or any plan in one changes.
func (p Pruning) Digest() (string, error) {
	sum := sha256.New()
	for _, first := range p.Plans {
		chain, err := p.session.Store.Chain(first.ID)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(sum, p.Usage[first.ID].Files, p.Usage[first.ID].Bytes)
		for _, one := range chain {
			fmt.Fprintln(sum, one.ID, one.Status, one.UpdatedAt.UnixMilli(), one.PrunedHash)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// Subject is what the audit log says was acted on.
func (p Pruning) Subject() string { return strings.Join(p.IDs(), ", ") }

// A Result says what became of each chain of a Pruning.
type Result struct {
	Pruned    []string    // the ids of the chains whose undo data and text are gone
	Destroyed local.Usage // what those had kept
	Spared    []string    // the ids of the chains that have been used meanwhile
	Failures  []error     // one for each chain that could not be pruned, or only in part
}

// Destroy writes the audit row `started`, and then destroys for good. It goes on past a chain that cannot be pruned.
// The caller writes the closing row.
func (p Pruning) Destroy(ctx context.Context) (result Result, err error) {
	p.session.Entry.Subject = p.Subject()
	if err := p.session.Start(*p.session.Entry); err != nil {
		return result, err
	}
	for _, first := range p.Plans {
		done, err := p.session.Prune(ctx, first, p.cutoff, p.home.Keep.Destroy)
		switch {
		case err != nil:
			result.Failures = append(result.Failures, err)
		case done:
			result.Pruned = append(result.Pruned, first.ID)
		default:
			result.Spared = append(result.Spared, first.ID)
		}
	}
	result.Destroyed = p.Usage.Total(result.Pruned)
	return result, p.home.ForgetText()
}
