find_package(spdlog 1.10 QUIET)
if(NOT spdlog_FOUND)
  tare_add_unavailable(KIND tracer NAME spdlog INSTALL "apt-get install libspdlog-dev")
  return()
endif()

tare_library(spdlog_tracer SOURCES spdlog_tracer.cc PUBLIC tare::tracer_support fmt::fmt
             PRIVATE spdlog::spdlog)
target_compile_definitions(tare_spdlog_tracer PUBLIC TARE_SPDLOG_VERSION="${spdlog_VERSION}")
tare_add_tracer(NAME spdlog HEADER spdlog_tracer.h TYPE tare::SpdlogTracer
                LIBRARIES tare::spdlog_tracer)
