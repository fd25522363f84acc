tare_library(history
             SOURCES change_points.cc descriptions.cc history.cc inputs.cc json.cc noise_model.cc
                     page.cc runs.cc trends.cc
             PUBLIC tare::page PRIVATE tare::base tare::gbench tare::import tare::stats fmt::fmt)
tare_compile_quickly(tare_history)

tare_test(history SOURCES change_points_test.cc history_test.cc
          LIBRARIES tare::browser tare::history DEPENDS tare)
