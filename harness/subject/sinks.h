// A probe sink with its type erased, and the adapter through which a sink writes to the tracer.
#pragma once

#include <memory>
#include <optional>

#include "runtime/base/errors.h"
#include "tare/probe_sink.h"
#include "tare/workload.h"

namespace tare::subject {

template <class Plugin>
void report_plugin(const Plugin& plugin, Trial& trial);

// tare/probe_sink.h says when each member is called.
class AnySink {
 public:
  virtual ~AnySink() = default;
  virtual void prepare() = 0;
  virtual bool needs_trace() const = 0;
  virtual void use_tracer(SinkTracer* tracer) = 0;
  virtual void start_timing() = 0;
  // Returns how many events the sink gave the tracer.
  virtual std::uint64_t stop_timing() = 0;
  virtual void report_to(Trial& trial) = 0;
};

template <ProbeSink S>
class BoundSink final : public AnySink {
 public:
  explicit BoundSink(const Settings& settings) : sink_(settings) {}

  void prepare() override {
    if constexpr (requires { sink_.prepare(); }) sink_.prepare();
    if (kWholeRun) attach();
  }
  bool needs_trace() const override { return TracingProbeSink<S>; }
  void use_tracer([[maybe_unused]] SinkTracer* tracer) override {
    if constexpr (TracingProbeSink<S>) {
      attachment_.reset();  // Still attached if the workload threw before stop_timing().
      sink_.use_tracer(tracer);
    }
  }
  void start_timing() override {
    if constexpr (requires { sink_.start_timing(); }) sink_.start_timing();
    if (!kWholeRun) attach();
  }
  std::uint64_t stop_timing() override {
    if (!kWholeRun) attachment_.reset();
    if constexpr (requires { sink_.stop_timing(); }) sink_.stop_timing();
    if constexpr (TracingProbeSink<S>) {
      return sink_.traced_events();
    } else {
      return 0;
    }
  }
  void report_to(Trial& trial) override {
    attachment_.reset();
    if constexpr (requires { sink_.finish(); }) sink_.finish();
    report_plugin(sink_, trial);
  }

 private:
  static constexpr bool kWholeRun = requires { requires S::kWholeRun; };
  static_assert(!(kWholeRun && TracingProbeSink<S>), "the tracer doesn't last for the whole run");

  void attach() {
    if constexpr (ListeningProbeSink<S>) {
      attachment_.emplace(
          [](void* sink, const ProbeHit& hit) noexcept { static_cast<S*>(sink)->on_probe(hit); },
          &sink_);
    }
  }

  S sink_;
  std::optional<ProbeAttachment> attachment_;
};

// Lends the tracer to the sink. Make it before the collector, whose threads it must outlive.
template <Tracer T>
class TracerLoan final : public SinkTracer {
 public:
  TracerLoan(T& tracer, AnySink& sink) : tracer_(tracer), sink_(sink) {
    if (!T::kPromises.records && sink_.needs_trace()) {
      throw UsageError("the probe sink needs a trace, and this subject's tracer records nothing",
                       "use a subject of compact");
    }
    sink_.use_tracer(this);
  }
  ~TracerLoan() override { sink_.use_tracer(nullptr); }
  TracerLoan(const TracerLoan&) = delete;
  TracerLoan& operator=(const TracerLoan&) = delete;

  std::unique_ptr<Writer> attach_thread() override { return std::make_unique<LentWriter>(tracer_); }

 private:
  struct LentWriter final : Writer {
    explicit LentWriter(T& tracer) : writer(tracer.attach_thread()) {}
    void emit(const events::ProbeFired& event) noexcept override { writer.emit_on_cpu(event); }

    typename T::Writer writer;
  };

  T& tracer_;
  AnySink& sink_;
};

}  // namespace tare::subject
