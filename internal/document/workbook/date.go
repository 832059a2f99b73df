package workbook

import (
	"math"
	"strings"
	"time"
)

// Time returns the date and time, to the millisecond, of a Date cell's Number.
func (w *Workbook) Time(serial float64) time.Time {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case w.Date1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case serial >= 0 && serial < firstOfMarch1900:
		epoch = epoch.AddDate(0, 0, 1)
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(serial*secondsPerDay*1000))).UTC()
}

// Serial returns the Number of a Date cell for a time in UTC. It is the inverse of Time.
func (w *Workbook) Serial(t time.Time) float64 {
	daysFrom := func(serial float64) float64 {
		return serial + float64(t.UnixMilli()-w.Time(serial).UnixMilli())/(secondsPerDay*1000)
	}
	if early := daysFrom(0); early >= 0 && early < firstOfMarch1900-1 {
		return early
	}
	return daysFrom(firstOfMarch1900)
}

// ISODate returns the Number of a Date cell as a date in ISO 8601, with its time to the second unless that is
// midnight.
func (w *Workbook) ISODate(serial float64) string {
	return strings.TrimSuffix(w.Time(serial).Round(time.Second).Format(time.DateTime), " 00:00:00")
}

var (
	isoDateLayouts = []string{
		time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04",
	}
	isoTimeLayouts = []string{time.TimeOnly, "15:04"}
)

// ParseISO returns the Number and the Type of a cell for a text in ISO 8601 that has no time zone: Date for a date
// with or without a time, and Duration for a time of day. For any other text the Type is Empty.
func (w *Workbook) ParseISO(text string) (float64, Type) {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0, Empty
	}
	for _, layout := range isoDateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return w.Serial(t), Date
		}
	}
	for _, layout := range isoTimeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Sub(t.Truncate(24*time.Hour)).Hours() / 24, Duration
		}
	}
	return 0, Empty
}
