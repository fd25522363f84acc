// The field numbers and constants that tare uses from Perfetto's protos/perfetto/trace/. Each enum
// is named after its message.
#pragma once

#include <cstdint>

namespace tare::decode::pftrace {

enum class Trace : std::uint32_t { kPacket = 1 };

enum class TracePacket : std::uint32_t {
  kClockSnapshot = 6,
  kTimestamp = 8,
  kSequenceId = 10,
  kTrackEvent = 11,
  kInternedData = 12,
  kSequenceFlags = 13,
  kCompressedPackets = 50,
  kTimestampClockId = 58,
  kDefaults = 59,
  kTrackDescriptor = 60,
};
inline constexpr std::uint32_t kIncrementalStateCleared = 1;

enum class TracePacketDefaults : std::uint32_t { kTrackEventDefaults = 11, kTimestampClockId = 58 };
enum class TrackEventDefaults : std::uint32_t { kTrackUuid = 11 };

enum class ClockSnapshot : std::uint32_t { kClocks = 1, kPrimaryTraceClock = 2 };
enum class Clock : std::uint32_t { kClockId = 1, kTimestamp = 2, kIsIncremental = 3 };
inline constexpr std::uint32_t kRealTimeClock = 1;
inline constexpr std::uint32_t kBootTimeClock = 6;
inline constexpr std::uint32_t kFirstOwnClock = 64;

enum class TrackDescriptor : std::uint32_t {
  kUuid = 1,
  kName = 2,
  kProcess = 3,
  kThread = 4,
  kParentUuid = 5,
  kCounter = 8,
  kDisallowMergingWithSystemTracks = 9,
};
enum class ProcessDescriptor : std::uint32_t { kPid = 1, kProcessName = 6 };
enum class ThreadDescriptor : std::uint32_t { kPid = 1, kTid = 2, kThreadName = 5 };
enum class CounterDescriptor : std::uint32_t { kUnit = 3 };
inline constexpr std::int32_t kUnitSizeBytes = 3;

enum class TrackEvent : std::uint32_t {
  kDebugAnnotations = 4,
  kType = 9,
  kNameIid = 10,
  kTrackUuid = 11,
  kCounterValue = 30,
};
enum class EventType : std::int32_t { kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounter = 4 };

enum class DebugAnnotation : std::uint32_t {
  kNameIid = 1,
  kBoolValue = 2,
  kUintValue = 3,
  kIntValue = 4,
  kDoubleValue = 5,
  kStringValue = 6,
  kPointerValue = 7,
  kDictEntries = 11,
};

enum class InternedData : std::uint32_t { kEventNames = 2, kDebugAnnotationNames = 3 };
// EventName and DebugAnnotationName.
enum class InternedName : std::uint32_t { kIid = 1, kName = 2 };

}  // namespace tare::decode::pftrace
