// Channels, as Go's: first in first out, with a buffer of `capacity` values, or none. Every
// operation is a safepoint and may throw Cancelled.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "tare/roots.h"
#include "workloads/fibers/select.h"

namespace tare::fibers {

// Carries plain values, which must not point into the collected heap.
template <class Value>
  requires std::is_trivially_copyable_v<Value>
class Channel final : public ChannelCore {
 public:
  explicit Channel(std::uint32_t capacity = 0) : ChannelCore(capacity), buffer_(capacity) {}

  void send(FiberCore& self, Value value) { transfer(self, Direction::kSend, &value); }
  // Empty once the channel is closed and drained.
  std::optional<Value> receive(FiberCore& self) {
    Value value{};
    if (!transfer(self, Direction::kReceive, &value)) return std::nullopt;
    return value;
  }

  // For select.
  Case sending(Value& value) noexcept { return {*this, Direction::kSend, &value}; }
  Case receiving(Value& into) noexcept { return {*this, Direction::kReceive, &into}; }

 private:
  struct Cell {  // Avoids the specialisation std::vector<bool>.
    Value value;
  };

  void move(FiberCore& /*self*/, Place from, Place to) noexcept override { at(to) = at(from); }
  Value& at(Place place) noexcept {
    return place.kind == Place::kBuffer ? buffer_[place.index].value
                                        : *static_cast<Value*>(place.address);
  }

  std::vector<Cell> buffer_;
};

// Carries references to objects in the collected heap, between fibers of the type `Self`.
//
// A value in transit is always where the collector can find and update it: in a root of the sender
// or the receiver, or in the buffer, which is an array in the heap.
template <class Object, class Self>
class ObjectChannel final : public ChannelCore {
 public:
  // A safepoint. Throws OutOfMemory.
  explicit ObjectChannel(Self& self, std::uint32_t capacity = 0) : ChannelCore(capacity) {
    if (capacity != 0) buffer_.emplace(self, make_array<Ptr<Object>>(self, capacity));
  }

  void send(Self& self, Object* object) {
    Root root(self, object);
    transfer(self, Direction::kSend, root.slot());
  }
  // False, with `into` unchanged, once the channel is closed and drained.
  bool receive(Self& self, Root<Object>& into) {
    return transfer(self, Direction::kReceive, into.slot());
  }

  // For select. The root must be the selecting fiber's.
  Case sending(Root<Object>& object) noexcept { return {*this, Direction::kSend, object.slot()}; }
  Case receiving(Root<Object>& into) noexcept { return {*this, Direction::kReceive, into.slot()}; }

 private:
  void move(FiberCore& fiber, Place from, Place to) noexcept override {
    Self& self = static_cast<Self&>(fiber);
    put(self, to, take(self, from));
  }

  void* take(Self& self, Place place) noexcept {
    void** slot = static_cast<void**>(place.address);
    if (place.kind == Place::kOwn) return *slot;
    if (place.kind == Place::kParked) return self.load_root(slot);
    auto& buffer = *buffer_->get(self);
    Object* object = self.load(buffer[place.index]);
    // So that the buffer doesn't keep the object alive.
    self.store(&buffer, buffer[place.index], nullptr);
    return object;
  }

  void put(Self& self, Place place, void* object) noexcept {
    void** slot = static_cast<void**>(place.address);
    if (place.kind == Place::kOwn) {
      *slot = object;
    } else if (place.kind == Place::kParked) {
      self.store_root(slot, object);
    } else {
      auto& buffer = *buffer_->get(self);
      self.store(&buffer, buffer[place.index], static_cast<Object*>(object));
    }
  }

  std::optional<Global<Array<Ptr<Object>>>> buffer_;
};

}  // namespace tare::fibers
