find_package(ICU REQUIRED COMPONENTS uc)
find_package(ZLIB REQUIRED)

tare_library(gbench SOURCES gbench/cells.cc gbench/document.cc gbench/strict_json.cc gbench/threads.cc
             PUBLIC tare::base tare::results PRIVATE tare::stats fmt::fmt tare::formats)
tare_compile_quickly(tare_gbench)

file(GLOB log_readers CONFIGURE_DEPENDS *_log.cc)
tare_library(import
             SOURCES formats.cc import.cc jvm_clock.cc jvm_fields.cc jvm_summary.cc line_reader.cc
                     logs.cc pause_tally.cc text_file.cc ${log_readers}
             PUBLIC tare::base tare::results PRIVATE tare::gbench ICU::uc ZLIB::ZLIB fmt::fmt)

tare_test(import SANITIZED
          SOURCES gbench/gbench_test.cc import_test.cc java8_log_test.cc jvm_log_test.cc
                  v8_log_test.cc
          LIBRARIES tare::gbench tare::import ZLIB::ZLIB fmt::fmt tare::formats)
