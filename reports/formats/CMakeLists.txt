find_package(ICU REQUIRED COMPONENTS uc)
tare_find_boost_json(advice)
if(advice)
  message(FATAL_ERROR "${advice}\nci/build does that for you.")
endif()

# Subjects and conformance programs link this one alone. Of ICU it uses only a macro.
tare_library(json SOURCES json.cc)
target_include_directories(tare_json SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})

# A library of its own, so that no other file is compiled with these Boost headers.
tare_library(json_parser SOURCES json_parser.cc encoding.cc
             PUBLIC tare::json PRIVATE tare::base fmt::fmt ICU::uc)
target_include_directories(tare_json_parser SYSTEM PRIVATE "${TARE_BOOST_JSON_INCLUDE_DIR}")

tare_library(formats SOURCES escaping.cc json_node.cc junit.cc text.cc
             PUBLIC tare::base tare::json_parser PRIVATE fmt::fmt ICU::uc)

tare_test(formats SANITIZED SOURCES json_test.cc junit_test.cc LIBRARIES tare::formats fmt::fmt)
