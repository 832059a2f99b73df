package plan

import (
	"maps"
	"slices"

	"remit/internal/tree"
)

// survey measures the item that a step acts on, and judges everything beneath
// it both where it is and where it would be.
func (c *checker) survey(step *Step, item *node) (Contents, error) {
	s := surveyor{checker: c, step: step}
	s.Folder = item.info.Kind == tree.Folder
	err := s.visit(item, step.Path, c.landing(*step))
	return s.Contents, err
}

// surveyKept does the same for what a step brings back.
func (c *checker) surveyKept(step *Step) error {
	item, err := c.kept(step.From)
	if err != nil {
		return err
	}
	if err := c.rules.Admit(step.Path, item.info.Kind.Enterable()); err != nil {
		return err
	}
	step.Contents, err = c.survey(step, item)
	return err
}

type surveyor struct {
	*checker
	Contents
	step *Step
}

func (s *surveyor) visit(n *node, from, to string) error {
	info, err := n.stat()
	if err != nil {
		return err
	}
	if info.Executable() && (s.step.Op == Copy || s.step.Op == Restore || s.step.Replaces()) {
		s.step.hold(writesExecutable)
	}
	if s.step.Op == Copy {
		s.copied++
	}
	if info.Kind != tree.Folder {
		if from == s.step.Path || !tree.Litter(tree.Entry{Name: tree.Name(from), Kind: info.Kind}) {
			s.Files++
			s.Bytes += info.Size
		}
		return nil
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if err := n.list(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		if err := s.child(n.children[name], tree.Join(from, name), tree.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *surveyor) child(n *node, from, to string) error {
	folder := n.info.Kind.Enterable()
	deniedHere, deniedThere := s.rules.Admit(from, folder) != nil, s.rules.Admit(to, folder) != nil
	copying := s.step.Op == Copy
	switch {
	case deniedHere && copying:
		return refuse(AccessDenied, "%q is denied, so the folder that holds it cannot be copied. Copy the other items.", from)
	case deniedHere && !deniedThere:
		return refuse(AccessDenied, "%q is denied, and would not be at %q. Move the other items instead.", from, to)
	case deniedThere && !deniedHere:
		return refuse(AccessDenied, "%q would land at %q, which is denied. Choose another destination.", from, to)
	case deniedHere:
		s.Denied++
		return nil
	case copying && n.info.Kind == tree.Other:
		return refuse(InvalidOperation, "%q is a pipe, socket or device, which cannot be copied. Copy the other items.", from)
	case copying:
		if err := s.rules.Permit(to); err != nil {
			return err
		}
	default:
		s.step.hold(s.rules.Hold(from))
	}
	s.step.hold(s.rules.Hold(to))
	return s.visit(n, from, to)
}
