package meter

import "testing"

func TestTimeIsTheMachinesOnlyIfTheSubjectCannotHaveCausedIt(t *testing.T) {
	for after, want := range map[threadUsage]int64{
		{processCPUNs: 5000, threadCPUNs: 5000}:                       0,
		{processCPUNs: 9000, threadCPUNs: 1000}:                       4000,
		{thread: 1}:                                                   0,
		{voluntarySwitches: 1}:                                        0,
		{involuntarySwitches: 1, processCPUNs: 3000, threadCPUNs: 10}: 2000,
	} {
		if got := machinePartNs(threadUsage{}, after, 5000); got != want {
			t.Errorf("%+v: %d, not %d", after, got, want)
		}
	}
}
