// Package random gives the same numbers as runtime/base/random.h.
package random

const golden = 0x9e3779b97f4a7c15

// Mix is the finaliser of SplitMix64.
func Mix(value uint64) uint64 {
	value = (value ^ value>>30) * 0xbf58476d1ce4e5b9
	value = (value ^ value>>27) * 0x94d049bb133111eb
	return value ^ value>>31
}

// Fold adds a value to a checksum that depends on order.
func Fold(checksum, value uint64) uint64 {
	product := (checksum^value)*golden + 1
	return product ^ product>>32
}

// Random is SplitMix64.
type Random struct{ state uint64 }

// New returns one of a seed's independent streams.
func New(seed, stream uint64) Random { return Random{Mix(seed) + Mix(^stream)} }

func (r *Random) Next() uint64 {
	r.state += golden
	return Mix(r.state)
}

// Below returns a number in [0, bound).
func (r *Random) Below(bound uint32) uint32 {
	return uint32((r.Next() >> 32) * uint64(bound) >> 32)
}
