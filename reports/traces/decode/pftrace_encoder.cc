// Writes one sequence of TrackEvent packets, deflated a block at a time.
//
// A name is written at its first use, and is a number after that. A packet's time is its distance
// from the packet before. The trace's own clock counts from the timeline's zero, and a snapshot
// ties it to UTC.
#include <zlib.h>

#include <algorithm>
#include <future>
#include <map>
#include <new>
#include <protozero/basic_pbf_builder.hpp>
#include <protozero/buffer_vector.hpp>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/pftrace_fields.h"
#include "reports/traces/decode/timeline_encoders.h"
#include "runtime/base/units.h"
#include "tracers/compact/fields.h"

namespace tare::decode {
namespace pftrace {
namespace {

// Its push_back() is inlined, unlike a string's, and every byte goes through that.
using Bytes = std::vector<char>;
template <class Message>
using Builder = protozero::basic_pbf_builder<Bytes, Message>;

constexpr std::uint32_t kSequence = 1;
// Perfetto asks that a compressed packet be under 512 KB.
constexpr std::size_t kDeflatedBlockBytes = 128 * kKiB;

// A track's UUID is its tid, which takes one byte or two. The other UUIDs lie above those.
constexpr std::uint64_t process_uuid(std::uint32_t pid) { return std::uint64_t{1} << 32 | pid; }
constexpr std::uint64_t kFirstCounterUuid = std::uint64_t{2} << 32;

Bytes deflated_packet(const Bytes& packets) {
  uLongf size = compressBound(packets.size());
  Bytes deflated(size);
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                reinterpret_cast<const Bytef*>(packets.data()), packets.size(),
                Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  Bytes bytes;
  {
    Builder<Trace> trace(bytes);
    Builder<TracePacket>(trace, Trace::kPacket)
        .add_bytes(TracePacket::kCompressedPackets, deflated.data(), size);
  }
  return bytes;
}

class Encoder final : public TimelineEncoder {
 public:
  Encoder(const Names& names, Output& output) : names_(names), output_(output) {}

  void start(std::span<const Process> processes, std::span<const Track* const> tracks,
             std::uint64_t zero_utc_ns) override {
    const auto busiest = std::ranges::max_element(tracks, {}, &Track::events);
    if (busiest != tracks.end()) default_uuid_ = (*busiest)->tid;
    write_clocks_and_defaults(zero_utc_ns);
    // Left as it is, since Perfetto recognises the format by the first packet.
    output_.buffer().append(block_.data(), block_.size());
    block_.clear();
    for (const Process& process : processes) {
      describe(process_uuid(process.pid), [&](Builder<TrackDescriptor>& descriptor) {
        Builder<ProcessDescriptor> about(descriptor, TrackDescriptor::kProcess);
        about.add_uint32(ProcessDescriptor::kPid, process.pid);
        about.add_string(ProcessDescriptor::kProcessName, process.name);
      });
    }
    for (const Track* track : tracks) {
      describe(track->tid, [&](Builder<TrackDescriptor>& descriptor) {
        // These two keep the viewer from adding the tid, which means nothing, to the name.
        descriptor.add_string(TrackDescriptor::kName, track->name);
        descriptor.add_bool(TrackDescriptor::kDisallowMergingWithSystemTracks, true);
        Builder<ThreadDescriptor> about(descriptor, TrackDescriptor::kThread);
        about.add_uint32(ThreadDescriptor::kPid, track->pid);
        about.add_uint32(ThreadDescriptor::kTid, track->tid);
        about.add_string(ThreadDescriptor::kThreadName, track->name);
      });
    }
  }

  void begin(const Track& track, const Slice& slice) override {
    write_event(EventType::kSliceBegin, track.tid, slice.begin_ns, [&](Builder<TrackEvent>& event) {
      add_name(event, slice.name);
      if (slice.arg) add_args(event, TrackEvent::kDebugAnnotations, {&*slice.arg, 1});
    });
  }

  void end(const Track& track, const Slice& /*slice*/, std::uint64_t ns, Args args) override {
    write_event(EventType::kSliceEnd, track.tid, ns, [&](Builder<TrackEvent>& event) {
      add_args(event, TrackEvent::kDebugAnnotations, args);
    });
  }

  void instant(const Track& track, std::uint64_t ns, NameId name, Args args, Args fields) override {
    write_event(EventType::kInstant, track.tid, ns, [&](Builder<TrackEvent>& event) {
      add_name(event, name);
      add_args(event, TrackEvent::kDebugAnnotations, args);
      if (fields.empty()) return;
      Builder<DebugAnnotation> dictionary(event, TrackEvent::kDebugAnnotations);
      add_key(dictionary, "fields");
      add_args(dictionary, DebugAnnotation::kDictEntries, fields);
    });
  }

  void counter(const Track& track, std::uint64_t ns, NameId name, Args values) override {
    for (const Arg& arg : values) {
      const std::uint64_t uuid = counter_uuid(track.tid, names_[name] + ' ' + std::string(arg.key));
      write_event(EventType::kCounter, uuid, ns, [&](Builder<TrackEvent>& event) {
        event.add_int64(TrackEvent::kCounterValue, arg.value.as_signed());
      });
    }
  }

  void finish() override {
    deflate_block();
    write_deflated();
  }

 private:
  void write_packet(const auto& fill) {
    {
      Builder<Trace> trace(block_);
      Builder<TracePacket> packet(trace, Trace::kPacket);
      fill(packet);
      packet.add_uint32(TracePacket::kSequenceId, kSequence);
    }
    if (block_.size() >= kDeflatedBlockBytes) deflate_block();
  }

  // Another thread deflates each block while the next is filled.
  void deflate_block() {
    write_deflated();
    if (block_.empty()) return;
    deflated_ = std::async(deflated_packet, block_);
    block_.clear();
  }

  void write_deflated() {
    if (!deflated_.valid()) return;
    const Bytes packet = deflated_.get();
    output_.buffer().append(packet.data(), packet.size());
    output_.flush_if_full();
  }

  void write_clocks_and_defaults(std::uint64_t zero_utc_ns) {
    write_packet([&](Builder<TracePacket>& packet) {
      packet.add_uint32(TracePacket::kSequenceFlags, kIncrementalStateCleared);
      {
        Builder<TracePacketDefaults> defaults(packet, TracePacket::kDefaults);
        defaults.add_uint32(TracePacketDefaults::kTimestampClockId, kFirstOwnClock);
        Builder<TrackEventDefaults>(defaults, TracePacketDefaults::kTrackEventDefaults)
            .add_uint64(TrackEventDefaults::kTrackUuid, default_uuid_);
      }
      Builder<ClockSnapshot> snapshot(packet, TracePacket::kClockSnapshot);
      snapshot.add_uint32(ClockSnapshot::kPrimaryTraceClock, kBootTimeClock);
      for (const std::uint32_t id : {kBootTimeClock, kRealTimeClock, kFirstOwnClock}) {
        Builder<Clock> clock(snapshot, ClockSnapshot::kClocks);
        clock.add_uint32(Clock::kClockId, id);
        clock.add_uint64(Clock::kTimestamp, id == kRealTimeClock ? zero_utc_ns : 0);
        clock.add_bool(Clock::kIsIncremental, id == kFirstOwnClock);
      }
    });
  }

  void describe(std::uint64_t uuid, const auto& fill) {
    write_packet([&](Builder<TracePacket>& packet) {
      Builder<TrackDescriptor> descriptor(packet, TracePacket::kTrackDescriptor);
      descriptor.add_uint64(TrackDescriptor::kUuid, uuid);
      fill(descriptor);
    });
  }

  std::uint64_t counter_uuid(std::uint32_t tid, const std::string& name) {
    const auto [found, is_new] =
        counters_.try_emplace({tid, name}, kFirstCounterUuid + counters_.size());
    if (!is_new) return found->second;
    describe(found->second, [&](Builder<TrackDescriptor>& descriptor) {
      descriptor.add_string(TrackDescriptor::kName, name);
      descriptor.add_uint64(TrackDescriptor::kParentUuid, tid);
      Builder<CounterDescriptor>(descriptor, TrackDescriptor::kCounter)
          .add_enum(CounterDescriptor::kUnit, kUnitSizeBytes);
    });
    return found->second;
  }

  void write_event(EventType type, std::uint64_t uuid, std::uint64_t ns, const auto& fill) {
    write_packet([&](Builder<TracePacket>& packet) {
      if (ns >= last_ns_) {
        packet.add_uint64(TracePacket::kTimestamp, ns - last_ns_);
        last_ns_ = ns;
      } else {
        packet.add_uint64(TracePacket::kTimestamp, ns);
        packet.add_uint32(TracePacket::kTimestampClockId, kBootTimeClock);
      }
      {
        Builder<TrackEvent> event(packet, TracePacket::kTrackEvent);
        event.add_enum(TrackEvent::kType, static_cast<std::int32_t>(type));
        if (uuid != default_uuid_) event.add_uint64(TrackEvent::kTrackUuid, uuid);
        fill(event);
      }
      if (new_names_.empty()) return;
      packet.add_message(TracePacket::kInternedData, new_names_.data(), new_names_.size());
      new_names_.clear();
    });
  }

  // A name's number in the file is its ID plus 1, as 0 means none.
  void intern(InternedData kind, std::uint32_t id, std::string_view name) {
    Builder<InternedData> data(new_names_);
    Builder<InternedName> entry(data, kind);
    entry.add_uint32(InternedName::kIid, id + 1);
    entry.add_string(InternedName::kName, name.data(), name.size());
  }

  void add_name(Builder<TrackEvent>& event, NameId name) {
    event.add_uint32(TrackEvent::kNameIid, name + 1);
    if (name >= is_interned_.size()) is_interned_.resize(names_.size());
    if (is_interned_[name]) return;
    is_interned_[name] = true;
    std::string text;
    append_utf8(text, names_[name]);
    intern(InternedData::kEventNames, name, text);
  }

  void add_key(Builder<DebugAnnotation>& annotation, std::string_view key) {
    const std::size_t known = keys_.size();
    const std::uint32_t id = keys_.id_of(key);
    if (id == known) intern(InternedData::kDebugAnnotationNames, id, key);
    annotation.add_uint32(DebugAnnotation::kNameIid, id + 1);
  }

  template <class Message>
  void add_args(Builder<Message>& parent, Message field, Args args) {
    for (const Arg& arg : args) {
      Builder<DebugAnnotation> annotation(parent, field);
      add_key(annotation, arg.key);
      add_value(annotation, arg.type, arg.value);
    }
  }

  void add_value(Builder<DebugAnnotation>& annotation, compact::Type type,
                 const compact::Value& value) {
    using compact::Type;
    if (compact::is_integer(type) && is_signed_integer(type)) {
      annotation.add_int64(DebugAnnotation::kIntValue, value.as_signed());
    } else if (compact::is_integer(type)) {
      annotation.add_uint64(DebugAnnotation::kUintValue, value.bits);
    } else if (type == Type::kF32 || type == Type::kF64) {
      annotation.add_double(DebugAnnotation::kDoubleValue, value.as_double());
    } else if (type == Type::kBool) {
      annotation.add_bool(DebugAnnotation::kBoolValue, value.bits != 0);
    } else if (type == Type::kPointer) {
      annotation.add_uint64(DebugAnnotation::kPointerValue, value.bits);
    } else {
      text_.clear();
      append_utf8_value(text_, type, value);
      annotation.add_string(DebugAnnotation::kStringValue, text_);
    }
  }

  const Names& names_;
  Output& output_;
  Bytes block_;                  // Packets that are not yet deflated.
  std::future<Bytes> deflated_;  // The block before, as one packet.
  std::uint64_t default_uuid_ = 0;
  std::uint64_t last_ns_ = 0;
  std::vector<bool> is_interned_;  // By name.
  Names keys_;
  Bytes new_names_;  // The InternedData of the packet that is being written.
  std::map<std::pair<std::uint32_t, std::string>, std::uint64_t> counters_;  // By tid and name.
  std::string text_;
};

}  // namespace
}  // namespace pftrace

std::unique_ptr<TimelineEncoder> pftrace_encoder(const Names& names, Output& output) {
  return std::make_unique<pftrace::Encoder>(names, output);
}

}  // namespace tare::decode
