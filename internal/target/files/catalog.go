package files

import (
	"maps"
	"slices"
)

// StepKinds returns every kind of step, sorted.
func StepKinds() []Op { return slices.Sorted(maps.Keys(stepKinds)) }

// OperationKinds returns every operation that a caller can ask for, sorted.
func OperationKinds() []Op { return slices.Sorted(maps.Keys(operationKinds)) }
