// The probe checks as a GoogleTest typed suite:
//
//   INSTANTIATE_TYPED_TEST_SUITE_P(Mine, ProbeSinkConformance, MySink);
#pragma once

#include "harness/conformance/probes/checks.h"
#include "harness/conformance/probes/plugin.h"
#include "harness/conformance/typed_suite.h"

#define TARE_PROBE_TEST(name, ...) TARE_TYPED_TEST(ProbeSinkConformance, probe_sink_plugin, name)
TARE_TYPED_SUITE(ProbeSinkConformance, TARE_PROBE_CHECKS, TARE_PROBE_TEST);
