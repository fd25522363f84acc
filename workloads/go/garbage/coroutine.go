//go:build go1.23

package garbage

import "iter"

// Returns a function that runs body, on a goroutine of its own, until body next yields, and reports
// whether body has more to do. The runtime switches between the two goroutines without its
// scheduler.
func newCoroutine(body func(yield func())) (resume func() bool) {
	next, _ := iter.Pull(func(yield func(struct{}) bool) {
		body(func() { yield(struct{}{}) })
	})
	return func() bool {
		_, more := next()
		return more
	}
}
