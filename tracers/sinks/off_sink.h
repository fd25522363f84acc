#pragma once

#include "tare/probe_sink.h"

namespace tare {

struct OffSink {
  static constexpr std::string_view kSummary = "leaves every probe idle: the baseline";

  explicit OffSink(const Settings& /*settings*/) {}
};

}  // namespace tare
