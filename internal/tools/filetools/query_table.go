package filetools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/document/table"
	"remit/internal/document/table/query"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
	"remit/internal/workspace"
)

type queryArgs struct {
	fileview.Args
	SQL         string        `json:"sql"`
	Sheet       string        `json:"sheet"`
	Join        []joinedTable `json:"join" max:"8"`
	HeaderRow   *int          `json:"header_row" min:"0" doc:"From 1; 0 for none"`
	DateOrder   string        `json:"date_order" enum:"dmy,mdy"`
	DecimalMark decimalMark   `json:"decimal_mark"`
	Encoding    string        `json:"encoding"`
}

// A joinedTable is a further table of a query. The options that are seldom needed are left out of the schema.
type joinedTable struct {
	Name        string      `json:"name" required:"true"`
	Path        string      `json:"path"`
	Sheet       string      `json:"sheet"`
	HeaderRow   *int        `json:"header_row" min:"0" alias:"true"`
	DateOrder   string      `json:"date_order" enum:"dmy,mdy" alias:"true"`
	DecimalMark decimalMark `json:"decimal_mark" alias:"true"`
	Encoding    string      `json:"encoding" alias:"true"`
	Member      string      `json:"member" alias:"true"`
}

// A decimalMark is a point or a comma. It checks itself, since an enum tag cannot list a comma.
type decimalMark string

func (m *decimalMark) UnmarshalJSON(raw []byte) error {
	if string(raw) != `"."` && string(raw) != `","` {
		return errors.New(`it must be "." or ","`)
	}
	*m = decimalMark(raw[1:2])
	return nil
}

type queryResult struct {
	Columns   []query.Column    `json:"columns"`
	Rows      []json.RawMessage `json:"rows"`
	TotalRows int               `json:"total_rows"`
	Truncated bool              `json:"truncated"`
	Sheets    []string          `json:"sheets,omitempty"`
	Notes     tools.Notes       `json:"notes"`
}

func queryTable(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "query_table",
		Title: "Query table",
		Description: "Run one SQLite SELECT on a CSV, TSV, JSON Lines file or workbook sheet, as table t. " +
			"Has median and regexp; dates are ISO text. Without sql, gives columns and first rows. Heed notes.",
	}, func(ctx context.Context, call *tools.Call, args queryArgs) (none queryResult, err error) {
		w, err := call.Open(ctx, args.Workspace, args.Path, tools.ForReading)
		if err != nil {
			return none, err
		}
		wanted, err := args.tables()
		if err != nil {
			return none, err
		}
		var tables []extract.Table
		for i, t := range wanted {
			f, err := openTableFile(ctx, call, documents, w, t)
			if err != nil {
				if i > 0 { // the entry's subject names only the first
					call.RecordWithheld(w, t.Path, fault.From(err).Code)
				}
				return none, err
			}
			defer f.Close()
			if !slices.ContainsFunc(tables, func(other extract.Table) bool { return other.Label == f.Path }) {
				fileview.Record(call, f)
			}
			tables = append(tables, extract.Table{File: f.File, Name: t.Name, Label: f.Path, Options: t.options()})
		}

		sql := strings.TrimSpace(args.SQL)
		budget := call.Limits().PageBytes
		answer, err := documents.WithLimits(call.Limits()).Query(ctx, sql, tables, budget)
		if err != nil {
			return none, err
		}
		return tools.Fit(budget, len(answer.Rows), func(n int) queryResult {
			return queryPage(answer, n, sql != "")
		}), nil
	})
}

// queryPage returns the reply that has an answer's first n rows.
func queryPage(answer query.Result, n int, hasSQL bool) queryResult {
	result := queryResult{
		Columns:   answer.Columns,
		Rows:      append([]json.RawMessage{}, answer.Rows[:n]...),
		TotalRows: answer.TotalRows,
		Truncated: n < answer.TotalRows || answer.CellsCut,
		Sheets:    answer.Sheets,
		Notes:     append(tools.Notes{}, answer.Notes...),
	}
	result.Notes.AddIf(hasSQL && n < answer.TotalRows,
		"Only the first rows fit. Aggregate, select fewer columns, or go on with LIMIT and OFFSET.")
	return result
}

var tableName = regexp.MustCompile(`^[\pL_][\pL\pN_ -]*$`)

const maxTableName = 64 // characters

// tables returns t, and then the joined tables. Each of those takes from t what it does not say itself, except
// for the sheet and the header's row.
func (a queryArgs) tables() ([]joinedTable, error) {
	all := slices.Concat([]joinedTable{{Name: "t", Sheet: a.Sheet, HeaderRow: a.HeaderRow}}, a.Join)
	for i := range all {
		t := &all[i]
		isTaken := slices.ContainsFunc(all[:i], func(other joinedTable) bool {
			return strings.EqualFold(other.Name, t.Name)
		})
		isPlain := tableName.MatchString(t.Name) && utf8.RuneCountInString(t.Name) <= maxTableName
		if isTaken || !isPlain || strings.HasPrefix(strings.ToLower(t.Name), "sqlite_") {
			return nil, fault.New(fault.InvalidArgument,
				"A joined table cannot be called %.100q. Give each a plain name of its own, other than t.", t.Name)
		}
		if t.Path == "" {
			t.Path = a.Path
			t.Member = cmp.Or(t.Member, a.Member)
		}
		t.DateOrder = cmp.Or(t.DateOrder, a.DateOrder)
		t.DecimalMark = cmp.Or(t.DecimalMark, a.DecimalMark)
		t.Encoding = cmp.Or(t.Encoding, a.Encoding)
	}
	return all, nil
}

func (t joinedTable) options() table.Options {
	options := table.Options{
		Sheet:       t.Sheet,
		DateOrder:   t.DateOrder,
		DecimalMark: string(t.DecimalMark),
		Encoding:    t.Encoding,
	}
	if t.HeaderRow != nil {
		options.HeaderRow = cmp.Or(*t.HeaderRow, table.NoHeader)
	}
	return options
}

// openTableFile opens a file of a kind that may hold a table. The caller closes it.
func openTableFile(
	ctx context.Context, call *tools.Call, documents *extract.Service, w *workspace.Workspace, t joinedTable,
) (fileview.File, error) {
	f, err := fileview.OpenInside(ctx, call, documents, w, t.Path, t.Member)
	if err != nil || f.Kind == document.Plain || table.IsWorkbook(f.Kind) {
		return f, err
	}
	err = table.ErrNotTable
	// Title lines such as "From:" and "Date:" make an export look like a mail. A real one's rules still apply.
	if f.Kind.IsMail() && delimitedName.MatchString(f.Path) {
		var checked fileview.Text
		if checked, err = f.OpenText(ctx, document.Options{}); err == nil {
			return f, checked.Close()
		}
	}
	return f, errors.Join(f.NameInError(err), f.Close())
}

var delimitedName = regexp.MustCompile(`(?i)\.[ct]sv$`)
