// What `tare doctor` finds and prints.
#pragma once

#include <string>
#include <vector>

#include "harness/counters/events/host.h"
#include "harness/machine/lacks.h"

namespace tare::machine {

struct Diagnosis {
  Facts machine;
  Facts build;
  std::vector<counters::Pmu> sources = counters::Host::read().pmus;
  std::vector<Lack> lacks;
};

// Takes about a second, to measure the noise. With no `cpus`, it examines all that tare may use.
Diagnosis diagnose(const std::vector<unsigned>& cpus);

std::string diagnosis_text(const Diagnosis& diagnosis);
std::string diagnosis_json(const Diagnosis& diagnosis);

}  // namespace tare::machine
