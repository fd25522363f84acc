// All of the tracers' suite that is compiled for each tracer.
#pragma once

#include <array>
#include <typeinfo>

#include "harness/conformance/tracers/any_tracer.h"

namespace tare::conformance {
namespace tracers {

template <class Field>
Field narrow(const FieldValue& value) noexcept {
  return static_cast<Field>(*std::get_if<widen(Field{}).index()>(&value));
}

// `Writer` is a tracer's writer, or one of its batches.
template <class Writer>
class BoundWriter final : public AnyWriter {
 public:
  explicit BoundWriter(auto make) : writer_(make()) {}

  void switch_task([[maybe_unused]] TaskId task) noexcept override {
    if constexpr (TraceWriter<Writer>) writer_.switch_task(task);
  }

  void emit(TraceContext context, const EventInfo& event,
            const FieldValue* fields) noexcept override {
    if constexpr (TraceWriter<Writer>) {
      static constexpr auto kEmitters = emitters(events::Catalogue{});
      kEmitters[event.id](writer_, context, fields);
    } else if (&event == &events::Ints::kInfo) {  // A batch gets only the oracle's marks.
      emit_as<events::Ints>(writer_, context, fields);
    } else {
      emit_as<events::String>(writer_, context, fields);
    }
  }

  void emit_for_client([[maybe_unused]] std::uint32_t client,
                       [[maybe_unused]] const events::String& event) noexcept override {
    if constexpr (requires { writer_.emit_for_client(client, event); })
      writer_.emit_for_client(client, event);
  }

  void in_batch([[maybe_unused]] FunctionRef<void(AnyWriter&)> body) override {
    if constexpr (BatchingWriter<Writer>) {
      BoundWriter<decltype(writer_.batch())> batch([&] { return writer_.batch(); });
      body(batch);
    }
  }

  void* address() noexcept override { return &writer_; }

 private:
  template <Event E>
  static void emit_as([[maybe_unused]] Writer& writer, [[maybe_unused]] TraceContext context,
                      [[maybe_unused]] const FieldValue* fields) noexcept {
    // The program must not instantiate the tracer's code for this event: see library.h.
    if constexpr (!std::same_as<E, events::LibraryCalled>) {
      const E event = E{}.apply(
          [&]<class... Fields>(Fields... /*zeros*/) { return E{narrow<Fields>(*fields++)...}; });
      if (context == TraceContext::kTask) {
        writer.emit(event);
      } else {
        writer.emit_on_cpu(event);
      }
    }
  }

  template <Event... Events>
  static constexpr auto emitters(EventList<Events...> /*catalogue*/) {
    return std::array{&emit_as<Events>...};
  }

  Writer writer_;
};

template <Tracer T>
class BoundTracer final : public AnyTracer {
 public:
  explicit BoundTracer(const TracerConfig& config) : tracer_(config) {}

  static std::unique_ptr<AnyTracer> start(std::uint64_t budget_bytes,
                                          const std::string& crash_folder) {
    return start_with({.budget_bytes = budget_bytes, .crash_folder = crash_folder});
  }

  static std::unique_ptr<AnyTracer> start_with(const TracerConfig& given) {
    TracerConfig config{.budget_bytes = given.budget_bytes,
                        .crash_folder = given.crash_folder,
                        .trigger_folder = given.trigger_folder};
    if constexpr (requires { T::parameters(); }) config.settings = Settings(T::parameters());
    return std::unique_ptr<AnyTracer>(new BoundTracer(config));
  }

  std::unique_ptr<AnyWriter> attach_thread() override {
    return std::unique_ptr<AnyWriter>(
        new BoundWriter<typename T::Writer>([&] { return tracer_.attach_thread(); }));
  }

  TraceTotals read_back(TraceVisitor visit) override { return tracer_.read_back(visit); }

  std::uint32_t add_client([[maybe_unused]] std::string_view name) override {
    if constexpr (ClientTracer<T>) return tracer_.add_client(name);
    return 0;
  }

  void read_threads([[maybe_unused]] FunctionRef<void(const TraceThread&)> visit) override {
    if constexpr (ThreadKeepingTracer<T>) tracer_.read_threads(visit);
  }

  bool trigger() override {
    if constexpr (TriggeredTracer<T>) return tracer_.trigger();
    return false;
  }

 private:
  T tracer_;
};

// Fills in what follows from `declared`.
std::unique_ptr<Plugin> finish_plugin(TracerPlugin plugin, std::string name);

}  // namespace tracers

template <Tracer T>
std::unique_ptr<Plugin> tracer_plugin(std::string name) {
  tracers::TracerPlugin plugin{};
  plugin.start = tracers::BoundTracer<T>::start;
  plugin.start_with = tracers::BoundTracer<T>::start_with;
  plugin.read_clock = [] { return T::read_clock(); };
  if constexpr (RecoveringTracer<T>) {
    plugin.read_after_crash = [](const std::string& folder, TraceVisitor visit) {
      return T::read_after_crash(folder, visit);
    };
  }
  if constexpr (TriggeredTracer<T>) {
    plugin.read_saved = [](const std::string& path, TraceVisitor visit) {
      return T::read_saved(path, visit);
    };
  }
  if constexpr (requires { T::unavailable(); }) plugin.unavailable = T::unavailable;
  plugin.has_clients = ClientTracer<T>;
  plugin.has_batches = BatchingWriter<typename T::Writer>;
  plugin.has_threads = ThreadKeepingTracer<T>;
  plugin.declared = T::kPromises;
  plugin.type_name = typeid(T).name();
  return tracers::finish_plugin(std::move(plugin), std::move(name));
}

}  // namespace tare::conformance
