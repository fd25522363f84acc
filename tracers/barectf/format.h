// The CTF that generate.cc asks barectf for. Nothing is aligned.
//
//   packet   u8 stream type, u16 total bits, u16 content bits, u64 time, u32 task, u32 CPU,
//            [u64 rank], records
//   record   u8 ID, the low bits of the time, fields
//
// A record carries neither its context nor the high bits of its time. Both are state of the stream:
// a packet's header gives their values, and a StateRecord changes them. So each packet can be read
// alone.
//
// Only coarse streams have a rank: the fine time at which the task came to the thread, which orders
// the events of a task that changes threads within one coarse tick.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tare/catalogue.h"

namespace tare::barectf {

// barectf numbers record types in the order of their names: first these, then each event of the
// catalogue in task context, then each in CPU context.
enum StateRecord : std::uint8_t { kTimeRecord, kTaskRecord, kCpuRecord, kStateRecords };
static_assert(kStateRecords + 2 * events::kCatalogue.size() <= 256, "IDs need more than a byte");

template <bool kCoarse>
using Timestamp = std::conditional_t<kCoarse, std::uint16_t, std::uint32_t>;

// A unit of time is 2^kTimeShift ticks.
template <bool kCoarse>
inline constexpr int kTimeShift = kCoarse ? 16 : 0;

}  // namespace tare::barectf
