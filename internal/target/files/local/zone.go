package local

import "regexp"

// zoneOf returns a Mark of the Web with only the zone of the given one, or nil if that names none. The rest is the
// address of the download, which has no place in a stored plan.
func zoneOf(mark []byte) []byte {
	zone := regexp.MustCompile(`(?im)^\s*ZoneId\s*=\s*(\d+)`).FindSubmatch(mark)
	if zone == nil {
		return nil
	}
	return []byte("[ZoneTransfer]\r\nZoneId=" + string(zone[1]) + "\r\n")
}
