package tools

import (
	"strings"
	"time"

	"remit/internal/fault"
)

// timeLayouts are the spellings that ParseTime reads. Each also takes a fraction after its seconds.
var timeLayouts = []string{
	time.RFC3339,
	"2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05",
	"2006-01-02T15:04",
	time.DateOnly,
	"2006-01",
}

// ParseTime reads the value of the argument called name as a moment. It takes an RFC 3339 time, a date
// and time with no zone, a date, or a year and month. A value with no zone is in local time, and a day or
// a month stands for its first moment. For "" it returns the zero time.
//
// A date such as 03/04/2026 is refused, since it means different days to different people.
func ParseTime(name, value string) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	// RFC 3339 allows lower case, and a space in place of the T.
	spelt := strings.Replace(strings.ToUpper(strings.TrimSpace(value)), " ", "T", 1)
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, spelt, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.New(fault.InvalidArgument,
		"%s cannot be %.100q. Give a date such as 2026-03-31, or a time such as 2026-03-31T09:00:00Z.", name, value)
}

// ParsePeriod is ParseTime for the two arguments that bound a period, either of which may be "". A period that holds
// no moment is an error, since an empty result would look like an answer.
func ParsePeriod(startName, startValue, endName, endValue string) (start, end time.Time, err error) {
	if start, err = ParseTime(startName, startValue); err != nil {
		return start, end, err
	}
	end, err = ParseTime(endName, endValue)
	if err == nil && endValue != "" && !start.Before(end) {
		err = fault.New(fault.InvalidArgument,
			"%s must be earlier than %s. For one day, give that day and the next.", startName, endName)
	}
	return start, end, err
}
