// A document in the collected heap. Every value and every key is an object of its own.
#pragma once

#include <cstdint>

#include "tare/layout.h"
#include "workloads/json/token.h"

namespace tare::json {

// The start of every object, and the whole of null, false and true.
struct Value {
  Kind kind;
  std::uint32_t size;  // How many elements follow.
};

struct Integer {
  Value head;
  std::int64_t value;
};

// A string, a key or a kNumber.
struct Text {
  using Element = char;
  Value head;
};

// An array's elements, or an object's keys and values in turn.
struct Container {
  using Element = Ptr<Value>;
  Value head;
};

// The object that `value` starts.
template <class T>
T* as(Value* value) noexcept {
  return reinterpret_cast<T*>(value);
}

}  // namespace tare::json
