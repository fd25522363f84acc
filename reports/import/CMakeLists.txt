find_package(ICU REQUIRED COMPONENTS uc)
find_package(ZLIB REQUIRED)

tare_library(import SOURCES *.cc gbench/*.cc PUBLIC tare::model
             PRIVATE tare::formats tare::stats ICU::uc ZLIB::ZLIB fmt::fmt)

tare_test(import SANITIZED SOURCES *_test.cc gbench/*_test.cc
          LIBRARIES tare::import ZLIB::ZLIB fmt::fmt tare::formats)
