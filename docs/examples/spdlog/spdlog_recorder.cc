// A program that logs with spdlog. Its console shows one message, and its flight file has them all.
//
//   spdlog_recorder FILE
#include <spdlog/spdlog.h>

#include <exception>

#include "tracers/compact/bindings/spdlog_sink.h"

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    spdlog::error("usage: spdlog_recorder FILE");
    return 2;
  }
  try {
    tare::compact::record_spdlog({.flight_file = argv[1]});
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return 2;
  }
  for (int attempt = 1; attempt <= 3; ++attempt) spdlog::debug("attempt {} timed out", attempt);
  SPDLOG_ERROR("giving up on {}", "db-7");
}
