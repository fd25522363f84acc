tare_library(history SOURCES *.cc PUBLIC tare::page
             PRIVATE tare::base tare::import tare::stats fmt::fmt)

tare_test(history SOURCES change_points_test.cc history_test.cc
          LIBRARIES tare::browser tare::history DEPENDS tare)
