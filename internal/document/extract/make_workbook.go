package extract

import (
	"context"
	"strings"

	"remit/internal/document"
	"remit/internal/document/worker"
	"remit/internal/text"
)

// SetCells returns the workbook f with rows of values written into it. It does not change f.
func (r Reader) SetCells(ctx context.Context, f *File, change document.CellChange) (document.Made, error) {
	result, err := r.do(ctx, f, worker.Request{Op: worker.SetCells, CellChange: change})
	if err == nil { // the rest of a key would be shown once its first line was overwritten
		err = r.refuseIfKey(ctx, f, "It holds a private key. Ask a person to change it.")
	}
	if err != nil {
		return document.Made{}, err
	}
	return maskMade(result.Made), nil
}

// MakeWorkbook returns a new xlsx file that holds rows of values.
func (r Reader) MakeWorkbook(ctx context.Context, change document.CellChange) (document.Made, error) {
	request := worker.Request{Op: worker.MakeWorkbook, Limits: r.parserLimits(), CellChange: change}
	result, err := r.service.pool.Do(ctx, request, strings.NewReader(""), r.limits.WorkerMemoryBytes)
	return maskMade(result.Made), err
}

// maskMade masks private keys in all that describes a document. Its Content stays as it is.
func maskMade(made document.Made) document.Made {
	for _, field := range []*string{&made.Summary, &made.Before, &made.After} {
		maskTogether([]*string{field})
	}
	for _, list := range [][]string{made.Pages, made.Notes, made.Warnings} {
		for i := range list {
			maskTogether([]*string{&list[i]})
		}
	}
	var before, after []*string
	for i := range made.Cells {
		before = append(before, &made.Cells[i].Before)
		after = append(after, &made.Cells[i].After)
	}
	maskTogether(before)
	maskTogether(after)
	return made
}

// maskTogether masks private keys in some texts as if they were the lines of one, since a key that is pasted
// into a sheet has a line in each cell.
func maskTogether(texts []*string) {
	var joined []byte
	for _, t := range texts {
		joined = append(append(joined, *t...), '\n')
	}
	if !text.Mask(joined) {
		return
	}
	for _, t := range texts {
		*t, joined = string(joined[:len(*t)]), joined[len(*t)+1:]
	}
}
