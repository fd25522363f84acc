package meter

import (
	"fmt"
	"strings"
)

// Splits at the commas that are outside a group's braces and outside pmu/term=1,term=2/. After a
// name's first colon, a slash belongs to a path or a length, and opens no list of terms.
func splitCounterList(list string) (items []string) {
	start := 0
	var inGroup, inTerms, pastColon bool
	for at, letter := range list {
		switch {
		case letter == '/' && !pastColon:
			inTerms = !inTerms
		case inTerms:
		case letter == ':':
			pastColon = true
		case letter == '{' || letter == '}':
			inGroup = letter == '{'
		case letter == ',':
			pastColon = false
			if !inGroup {
				items = append(items, strings.TrimSpace(list[start:at]))
				start = at + 1
			}
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}

// The events in an item of the list. If the item is a group, each gets the group's modifiers.
func membersOf(item string) []string {
	end := strings.LastIndex(item, "}")
	if !strings.HasPrefix(item, "{") || end < 0 {
		return []string{item}
	}
	letters := strings.TrimLeft(item[end+1:], ": ")
	members := splitCounterList(item[1:end])
	for index, member := range members {
		tail := member[strings.LastIndexAny(member, ":/")+1:]
		hasPlace := tail != member && strings.Trim(tail, "ukhHGIDeW") == ""
		if letters != "" && !hasPlace {
			member += ":"
		}
		members[index] = member + letters
	}
	return members
}

// The metrics that a list stands for, named as the C++ subjects name them. tare has already refused
// a list that is malformed.
func counterNames(list string) (names []string) {
	seen := map[string]bool{"": true}
	uses := map[string]int{}
	for _, item := range splitCounterList(list) {
		if seen[item] {
			continue
		}
		seen[item] = true
		for _, name := range membersOf(item) {
			if uses[name]++; uses[name] > 1 {
				name = fmt.Sprintf("%s#%d", name, uses[name])
			}
			names = append(names, name)
		}
	}
	return names
}

// The name of the event that a metric counts. Only user space is ever counted, so :u changes
// nothing.
func eventNameOf(metric string) string {
	return strings.TrimSuffix(strings.SplitN(metric, "#", 2)[0], ":u")
}
