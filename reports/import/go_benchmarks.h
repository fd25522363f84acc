// The text that `go test -bench` prints:
//
//   pkg: example.com/shop
//   BenchmarkSort/short-4    21228057    55.76 ns/op    0 B/op    0 allocs/op
//
// Each benchmark is a cell, and each of its lines a sample. ns/op becomes wall_ns. If the text
// covers several packages, each name gets its package in front: "example.com/shop.BenchmarkSort".
#pragma once

#include <string>
#include <string_view>

#include "reports/model/results.h"

namespace tare::import {

bool is_go_test(std::string_view text);

// Throws UsageError, naming `origin` and the line.
results::Results read_go_test(std::string_view text, const std::string& origin);

}  // namespace tare::import
