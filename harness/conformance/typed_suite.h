// Makes a GoogleTest typed suite of a kind's checks. Each kind's gtest.h has, outside any
// namespace:
//
//   #define TARE_TRACER_TEST(name, ...) TARE_TYPED_TEST(TracerConformance, tracer_plugin, name)
//   TARE_TYPED_SUITE(TracerConformance, TARE_TRACER_CHECKS, TARE_TRACER_TEST);
//
// Any test program may then say INSTANTIATE_TYPED_TEST_SUITE_P(Mine, TracerConformance, MyTracer).
#pragma once

#include <gtest/gtest.h>

#include "harness/conformance/as_test.h"

// NOLINTBEGIN(readability-identifier-naming): each test's class has its check's name.
#define TARE_TYPED_TEST(suite, make_plugin, name)                                                \
  TYPED_TEST_P(suite, name) {                                                                    \
    ::tare::conformance::run_as_test(*::tare::conformance::make_plugin<TypeParam>("it"), #name); \
  }
// NOLINTEND(readability-identifier-naming)

#define TARE_COMMA_AND_NAME(name, ...) , name
// REGISTER_TYPED_TEST_SUITE_P turns the names into strings, so they must be expanded first.
#define TARE_REGISTER_EXPANDED(...) REGISTER_TYPED_TEST_SUITE_P(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TARE_TYPED_SUITE(suite, CHECKS, DEFINE_TEST) \
  template <class>                                   \
  class suite : public ::testing::Test {};           \
  TYPED_TEST_SUITE_P(suite);                         \
  CHECKS(DEFINE_TEST)                                \
  TARE_REGISTER_EXPANDED(suite CHECKS(TARE_COMMA_AND_NAME))
// NOLINTEND(bugprone-macro-parentheses)
