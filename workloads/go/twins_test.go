package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// These tests hold the built ports against their C++ twins. TARE_BUILD names the build folder.

func built(t *testing.T, path string) string {
	folder := os.Getenv("TARE_BUILD")
	if folder == "" {
		t.Skip("TARE_BUILD doesn't name tare's build folder")
	}
	return filepath.Join(folder, path)
}

type call struct {
	code           int
	output, errors string
}

func run(t *testing.T, program string, words ...string) call {
	t.Helper()
	var output, errors bytes.Buffer
	command := exec.Command(program, words...)
	command.Stdout, command.Stderr = &output, &errors
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return call{command.ProcessState.ExitCode(), output.String(), errors.String()}
}

func subjects(t *testing.T) (port, twin string) {
	building := run(t, built(t, "subjects/go/build"))
	if building.code != 0 {
		t.Fatal(building)
	}
	return strings.TrimSpace(building.output), built(t, "subjects/null+concurrent")
}

func decode[T any](t *testing.T, text string) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return document
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type description struct {
	Workloads []struct {
		Name, Family, Summary, Input string
		Parameters                   []struct{ Name, Help, Default, Smoke, Full string }
	}
}

type result struct {
	Name, Status, Reason string
	Checks               map[string]uint64
	Metrics              map[string]struct {
		Value        *float64
		Unit, Better string
	}
	Series map[string]struct{ Rows [][]any }
}

// The arguments for a workload at its smoke size, followed by the settings and options in more.
func smokeArguments(t *testing.T, port, name string, more ...string) []string {
	words := []string{"--workload=" + name}
	for _, workload := range decode[description](t, run(t, port, "--describe").output).Workloads {
		for _, parameter := range workload.Parameters {
			if workload.Name == name && parameter.Smoke != "" {
				words = append(words, "--set="+parameter.Name+"="+parameter.Smoke)
			}
		}
	}
	for _, word := range more {
		if !strings.HasPrefix(word, "--") {
			word = "--set=" + word
		}
		words = append(words, word)
	}
	return words
}

func resultOf(t *testing.T, program string, words []string) result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	if ended := run(t, program, append([]string{"--result=" + path}, words...)...); ended.code > 1 {
		t.Fatal(program, words, ended)
	}
	return decode[result](t, read(t, path))
}

func requireSameWork(t *testing.T, port, twin, name string, more ...string) {
	t.Helper()
	words := smokeArguments(t, port, name, more...)
	ours, theirs := resultOf(t, port, words), resultOf(t, twin, words)
	if ours.Status != "ok" || len(ours.Checks) == 0 || !reflect.DeepEqual(ours.Checks, theirs.Checks) {
		t.Fatalf("%v\nGo:  %s %v\nC++: %s %v", words, ours.Reason, ours.Checks, theirs.Reason, theirs.Checks)
	}
	for _, count := range []string{"operations", "events_emitted"} {
		if own, other := *ours.Metrics[count].Value, *theirs.Metrics[count].Value; own != other {
			t.Errorf("%v: %s is %v in Go and %v in C++", words, count, own, other)
		}
	}
	for name, own := range ours.Metrics {
		other, shared := theirs.Metrics[name]
		if name != "gomaxprocs" && (!shared || own.Unit != other.Unit || own.Better != other.Better) {
			t.Errorf("%v: %s is %+v in Go and %+v in C++", words, name, own, other)
		}
	}
}

func TestEveryPortIsDescribedAsItsTwinIs(t *testing.T) {
	port, twin := subjects(t)
	twins := map[string]any{}
	for _, workload := range decode[description](t, run(t, twin, "--describe").output).Workloads {
		twins[workload.Name] = workload
	}
	ports := decode[description](t, run(t, port, "--describe").output).Workloads
	if len(ports) != 7 {
		t.Errorf("there are %d ports", len(ports))
	}
	for _, workload := range ports {
		if !reflect.DeepEqual(workload, twins[workload.Name]) {
			t.Errorf("\nGo:  %q\nC++: %q", workload, twins[workload.Name])
		}
	}
}

// A port also fails by itself unless the runtime counts as many objects as its twin makes.
func TestEveryPortDoesItsTwinsWork(t *testing.T) {
	port, twin := subjects(t)
	for name, variations := range map[string][]string{
		"garbage":   {"fibers=3 idle_fibers=50 live=300KiB noise=on", "live=16KiB min_churn=1MiB spinners=2"},
		"json":      {"passes=3 document=1", "passes=5 document=300kB live=3MiB"},
		"splay":     {"nodes=1", "nodes=100 churn=2 min_churn=0"},
		"trees":     {"depth=9 live=0", "depth=13 churn=3 min_churn=0"},
		"fragments": {"live=0 one_in=1", "live=3MiB one_in=1000 churn=3 min_churn=0"},
		"channels":  {"fibers=19 messages=1", "fibers=1007 idle_fibers=50"},
		"server":    {"transport=tcp", "rate=max fibers=7 idle_fibers=50"},
	} {
		for _, settings := range append(variations, "", "--seed=7 workers=3 headroom=250", "heap=24MiB") {
			requireSameWork(t, port, twin, name, strings.Fields(settings)...)
		}
	}
}

func requireSameChecksOnDocuments(t *testing.T, folder string) {
	port, twin := subjects(t)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s has no documents", folder)
	}
	for _, path := range paths {
		requireSameWork(t, port, twin, "json", "--input="+path, "passes=2")
	}
}

func TestSampleDocumentsGiveTheSameChecks(t *testing.T) {
	requireSameChecksOnDocuments(t, "../json/fixtures")
}

func TestRealDocumentsGiveTheSameChecks(t *testing.T) {
	folder := filepath.Join(os.Getenv("TARE_TEST_DATA"), "json")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("TARE_TEST_DATA has no documents")
	}
	requireSameChecksOnDocuments(t, folder)
}

func TestOddDocumentsAreReadAndRefusedAlike(t *testing.T) {
	port, twin := subjects(t)
	path := filepath.Join(t.TempDir(), "odd.json")
	long := strings.Repeat(`é\n\u0001\/x`, 3000)
	for _, text := range []string{
		"\ufeff\r\n[null,true,false,{},[],\"\"]\r\n", `{"a":"` + long + `","a":"\ud83d\uDE00\ufffd` + "\ufffd\x7f\"}",
		"[" + strings.Repeat("1,", 3000) + "-0,0,1e5,-1.5E-3,9223372036854775807,9223372036854775808," +
			"-9223372036854775808,-9223372036854775809,18446744073709551617]",
		strings.Repeat("[", 1000) + strings.Repeat("]", 1000), strings.Repeat("[", 1001),
		"", " ", "\x1f\x8b", "\xff\xfe[\x00", "[\x001\x00", "[1,]", `{"a":1,}`, `{"a" 1}`, "{1:2}", "[1 2]", "1 2",
		"\r\n\r[\"é\", 01]", "-", "1.", "1e+", "nul", "NaN", "// c", `"a`, "\"\t\"", `"\x"`, `"\`, `"\u12g4"`,
		`"\ud800"`, `"\udc00\ud800"`, `"\ud800\u0041"`, "\"\xed\xa0\x80\"", "\"\xc0\x80\"", "\"\xf4\x90\x80\x80\"", "\x80",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		words := []string{"--workload=json", "--validate", "--input=" + path}
		ours, theirs := run(t, port, words...), run(t, twin, words...)
		if ours.code != theirs.code || ours.errors != theirs.errors {
			t.Errorf("%.40q\nGo:  %v\nC++: %v", text, ours, theirs)
		} else if ours.code == 0 {
			requireSameWork(t, port, twin, "json", "--input="+path)
		}
	}
}

func TestBadSettingsAreRefusedAlike(t *testing.T) {
	port, twin := subjects(t)
	for _, setting := range []string{"live=1", "live=-1MiB", "live=1QiB", "churn=1.5", "workers=0", "noise=1",
		"heap=0", "heap=x", "heap=1001x", "headroom=", "budget=1KiB", "wake=some", "--seed=-1", "--input=a"} {
		words := smokeArguments(t, port, "garbage", setting, "--validate")
		if ours, theirs := run(t, port, words...), run(t, twin, words...); ours.code != 2 || ours != theirs {
			t.Errorf("%s\nGo:  %v\nC++: %v", setting, ours, theirs)
		}
	}
}
