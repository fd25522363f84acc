//go:build !go1.23

package garbage

// As in coroutine.go, but with channels, for versions of Go that lack iter.Pull.
func newCoroutine(body func(yield func())) (resume func() bool) {
	resumed, yielded := make(chan struct{}), make(chan bool)
	go func() {
		<-resumed
		body(func() {
			yielded <- true
			<-resumed
		})
		yielded <- false
	}()
	return func() bool {
		resumed <- struct{}{}
		return <-yielded
	}
}
