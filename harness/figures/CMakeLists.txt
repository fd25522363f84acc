tare_library(figures SOURCES *.cc PUBLIC tare::claims tare::measure PRIVATE fmt::fmt)

tare_test(figures SOURCES command_test.cc plan_test.cc
          LIBRARIES tare::cli_fixture tare::figures tare::formats DEPENDS subjects)
