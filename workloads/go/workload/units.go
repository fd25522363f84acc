package workload

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20
	GiB = 1 << 30

	WordBytes = 8

	largestExactInteger = 1 << 53
)

var quantityPattern = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?([a-zA-Z]*)$`)

// 0 for "", 1 for "k", 2 for "m" and so on.
var exponents = map[string]float64{"": 0, "k": 1, "m": 2, "g": 3, "t": 4}

// The suffix is in lower case.
func splitQuantity(text string) (number float64, suffix string, ok bool) {
	parts := quantityPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, strings.ToLower(parts[2]), err == nil
}

// ParseNumber, ParseCount and ParseBytes read what their twins in runtime/base/units.h do.
func ParseNumber(text string) (float64, bool) {
	number, suffix, ok := splitQuantity(text)
	return number, ok && suffix == ""
}

func ParseCount(text string) (uint64, bool) {
	number, suffix, ok := splitQuantity(text)
	exponent, known := exponents[suffix]
	count := number * math.Pow(1000, exponent)
	// "1.1k" is whole although its product, in binary, is an ulp away.
	whole := math.Abs(count-math.Round(count)) <= count*0x1p-51
	return uint64(math.Round(count)), ok && known && whole && count < largestExactInteger
}

func ParseBytes(text string) (uint64, bool) {
	number, prefix, ok := splitQuantity(text)
	base := 1024.0
	if len(prefix) == 3 && strings.HasSuffix(prefix, "ib") {
		prefix = prefix[:1]
	} else if strings.HasSuffix(prefix, "b") {
		prefix, base = prefix[:len(prefix)-1], 1000
	}
	exponent, known := exponents[prefix]
	bytes := number * math.Pow(base, exponent)
	return uint64(math.Round(bytes)), ok && known && bytes < largestExactInteger
}

func FormatBytes(bytes uint64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	scaled := float64(bytes)
	for ; scaled >= 1024; units = units[1:] {
		scaled /= 1024
	}
	return fmt.Sprintf("%.4g %s", scaled, units[0])
}

type integer interface {
	~int | ~int64 | ~uint32 | ~uint64
}

// Min and Max stand in for the built-ins, which Go 1.19 lacks.
func Min[T integer](a, b T) T {
	if b < a {
		return b
	}
	return a
}

func Max[T integer](a, b T) T {
	if b > a {
		return b
	}
	return a
}

// Share returns the index-th of some shares of total that differ by at most one.
func Share[T integer](total, shares, index T) T {
	if index < total%shares {
		return total/shares + 1
	}
	return total / shares
}
