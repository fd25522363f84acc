package workload

import (
	"fmt"
	"strings"
)

// UsageError is a bad argument, parameter or input. The subject prints it and exits 2.
type UsageError struct{ Cause, Fix string }

func (e *UsageError) Error() string { return strings.TrimSpace(e.Cause + "\n" + e.Fix) }

// Parameter is something that --set can give, with its defaults under each preset.
type Parameter struct {
	Name    string `json:"name"`
	Help    string `json:"help"`
	Default string `json:"default"`
	Smoke   string `json:"smoke,omitempty"`
	Full    string `json:"full,omitempty"`
}

// Settings holds the parameters' values. A method that meets a bad name or value notes it for Err
// and returns something in range, so a caller can read everything and then check once.
type Settings struct {
	names   []string
	values  map[string]string
	err     error
	lacking string
}

func NewSettings(declared []Parameter) *Settings {
	s := &Settings{values: map[string]string{}}
	for _, parameter := range declared {
		s.names = append(s.names, parameter.Name)
		s.values[parameter.Name] = parameter.Default
	}
	return s
}

// Err returns the first fault.
func (s *Settings) Err() error { return s.err }

func (s *Settings) Set(name, value string) {
	s.Text(name)
	s.values[name] = value
}

func (s *Settings) Text(name string) string {
	value, declared := s.values[name]
	if !declared && s.err == nil {
		s.err = &UsageError{fmt.Sprintf("there is no parameter '%s'", name),
			"the parameters are: " + strings.Join(s.names, ", ")}
	}
	return value
}

// Refuse notes that a parameter's value is not what is wanted.
func (s *Settings) Refuse(name, wanted string) {
	if s.err == nil {
		s.err = &UsageError{fmt.Sprintf("parameter '%s' cannot be '%s'", name, s.values[name]),
			"it takes " + wanted}
	}
}

// Lack notes that the values are good, but ask for something that Go doesn't have.
func (s *Settings) Lack(reason string) { s.lacking = reason }

// Lacking returns that reason, or "".
func (s *Settings) Lacking() string { return s.lacking }

func (s *Settings) Count(name string, least, most uint64) uint64 {
	if value, ok := ParseCount(s.Text(name)); ok && value >= least && value <= most {
		return value
	}
	s.Refuse(name, fmt.Sprintf("a whole number from %d to %d", least, most))
	return least
}

func (s *Settings) Bytes(name string, least, most uint64) uint64 {
	if value, ok := ParseBytes(s.Text(name)); ok && value >= least && value <= most {
		return value
	}
	s.Refuse(name, fmt.Sprintf("a size from %s to %s, written like 64MiB", FormatBytes(least),
		FormatBytes(most)))
	return least
}

func (s *Settings) Choice(name string, choices ...string) string {
	for _, choice := range choices {
		if s.Text(name) == choice {
			return choice
		}
	}
	s.Refuse(name, "one of: "+strings.Join(choices, ", "))
	return choices[0]
}
