#pragma once

#include <array>
#include <deque>

#include "runtime/base/clock.h"
#include "tare/workload.h"
#include "workloads/channels/message.h"
#include "workloads/channels/plan.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/wait_group.h"
#include "workloads/support/stalls.h"

namespace tare::channels {

// The fibers and channels of a Plan. `Self` is the type of the fibers.
template <class Self>
class Network {
 public:
  Network(const Plan& plan, Stalls& stalls) : plan_(plan), stalls_(stalls) {}

  // Spawns every fiber. They wait for run_phase.
  void start(Self& self) {
    for (Gates& gates : phases_) gates.sinks_busy.add(plan_.teams());
    for (std::uint32_t team = 0; team < plan_.teams(); ++team) {
      Inputs inputs;
      for (std::uint32_t lane = 0; lane < kPipelinesPerTeam; ++lane) {
        inputs[lane] = start_pipeline(self, team * kPipelinesPerTeam + lane);
      }
      self.spawn([this, team, inputs](Self& fiber) { sink(fiber, team, inputs); });
    }
  }

  // Returns when the phase's last message has reached its sink.
  void run_phase(Self& self, Phase phase) {
    phases_[phase].start.done(self);
    phases_[phase].sinks_busy.wait(self);
  }

  // Closes the pipelines, and returns the checksum of all that the sinks received.
  std::uint64_t finish(Self& self) {
    closing_.done(self);
    std::uint64_t checksum = 0;
    for (std::uint32_t team = 0; team < plan_.teams(); ++team) checksum += *sums_.receive(self);
    return checksum;
  }

 private:
  using Channel = fibers::ObjectChannel<Message, Self>;

  struct Link {
    Channel* channel = nullptr;
    std::uint32_t id = 0;
  };
  using Inputs = std::array<Link, kPipelinesPerTeam>;

  struct Gates {
    fibers::WaitGroup start{1};
    fibers::WaitGroup sinks_busy;
  };

  // Long enough that a busy run queue doesn't make sinks do extra work.
  static constexpr std::uint64_t kSinkTimeoutNs = kNsPerSecond;
  // Steps between reads of the stall clock. A step is a send, or a message that a sink takes.
  static constexpr std::uint32_t kStepsPerPiece = 16;

  // Spawns a pipeline's source and relays, and returns its last link.
  Link start_pipeline(Self& self, std::uint32_t pipeline) {
    Link in;
    for (std::uint32_t stage = 0; stage < plan_.stages(pipeline); ++stage) {
      const auto id = static_cast<std::uint32_t>(channels_.size());
      const Link out{&channels_.emplace_back(self, plan_.capacity(pipeline, stage)), id};
      if (stage == 0) {
        self.spawn([this, pipeline, out](Self& fiber) { source(fiber, pipeline, out); });
      } else {
        self.spawn([this, in, out](Self& fiber) { relay(fiber, in, out); });
      }
      in = out;
    }
    return in;
  }

  void source(Self& self, std::uint32_t pipeline, Link out) {
    const auto producing = self.scope("produce");
    std::uint32_t index = 0;
    for (const Phase phase : {kWarmUp, kTimed}) {
      phases_[phase].start.wait(self);
      for (std::uint32_t left = plan_.messages(pipeline, phase); left > 0; --left) {
        send(self, out, make_message(self, plan_.number(pipeline, index++)));
      }
    }
    closing_.wait(self);
    out.channel->close(self);
  }

  Message* make_message(Self& self, std::uint32_t number) const {
    const std::uint64_t first = first_value(plan_.seed(), number);
    const Root payload(self, make_array<std::uint64_t>(self, payload_words(first)));
    for (std::uint32_t word = 0; word < payload_words(first); ++word)
      (*payload)[word] = first + word;
    auto* message = make<Message>(self);
    self.store(message, message->payload, payload.get());
    message->value = first;
    message->number = number;
    return message;
  }

  void relay(Self& self, Link in, Link out) {
    const auto relaying = self.scope("relay");
    Root<Message> inner(self);
    while (in.channel->receive(self, inner)) {
      self.emit(events::MessageReceived{.message = inner->number, .channel = in.id});
      auto* outer = make<Message>(self);
      self.store(outer, outer->inner, inner.get());
      outer->value = relayed(inner->value);
      outer->number = inner->number;
      inner.set(nullptr);
      send(self, out, outer);
    }
    out.channel->close(self);
  }

  void send(Self& self, Link out, Message* message) {
    step();
    self.emit(events::MessageSent{.message = message->number, .channel = out.id});
    out.channel->send(self, message);
  }

  void step() { stalls_.clock().template step<kStepsPerPiece>(); }

  void sink(Self& self, std::uint32_t team, const Inputs& inputs) {
    const auto consuming = self.scope("consume");
    Root<Message> message(self);
    std::array<fibers::Case, kPipelinesPerTeam> cases;
    for (std::uint32_t lane = 0; lane < kPipelinesPerTeam; ++lane) {
      cases[lane] = inputs[lane].channel->receiving(message);
    }
    std::array<std::uint64_t, kPipelinesPerTeam> in_order{};
    for (const Phase phase : {kWarmUp, kTimed}) {
      std::uint32_t left = 0;
      for (std::uint32_t lane = 0; lane < kPipelinesPerTeam; ++lane) {
        left += plan_.messages(team * kPipelinesPerTeam + lane, phase);
      }
      while (left > 0) {
        const auto ready = fibers::select(self, cases, fibers::deadline_after(kSinkTimeoutNs));
        if (!ready) continue;
        if (ready->closed) throw CheckFailure("a pipeline closed before its last message");
        self.emit(events::MessageReceived{.message = message->number,
                                          .channel = inputs[ready->index].id});
        in_order[ready->index] = fold(in_order[ready->index], digest(self, message.get()));
        --left;
        step();
      }
      phases_[phase].sinks_busy.done(self);
    }
    std::uint64_t sum = 0;
    for (std::uint32_t lane = 0; lane < kPipelinesPerTeam; ++lane) {
      if (inputs[lane].channel->receive(self, message)) {
        throw CheckFailure("a pipeline carried more messages than were sent");
      }
      sum += in_order[lane];
    }
    sums_.send(self, sum);
  }

  // The sum of the values of the message and all that it wraps, and of the payload.
  static std::uint64_t digest(Self& self, Message* message) {
    std::uint64_t sum = message->value;
    while (Message* inner = self.load(message->inner)) {
      if (message->value != relayed(inner->value)) throw CheckFailure("a message was overwritten");
      message = inner;
      sum += message->value;
    }
    Array<std::uint64_t>* payload = self.load(message->payload);
    if (payload == nullptr || payload->size > kMostPayloadWords) {
      throw CheckFailure("a message has lost its payload");
    }
    for (std::size_t word = 0; word < payload->size; ++word) sum += (*payload)[word];
    return sum;
  }

  const Plan& plan_;
  Stalls& stalls_;
  std::deque<Channel> channels_;
  std::array<Gates, kPhases> phases_;
  fibers::WaitGroup closing_{1};
  fibers::Channel<std::uint64_t> sums_;
};

}  // namespace tare::channels
