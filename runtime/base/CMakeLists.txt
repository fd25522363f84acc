tare_library(base SOURCES *.cc PUBLIC Threads::Threads PRIVATE fmt::fmt)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES *_test.cc LIBRARIES tare::base)
