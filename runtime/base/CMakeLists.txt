# Users link this, and get only the files that they use.
tare_library(base PER_FILE SOURCES *.cc PUBLIC Threads::Threads PRIVATE fmt::fmt)
# std::from_chars has a unique symbol, which would keep a user's library from ever being unloaded.
target_compile_options(tare_base PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES *_test.cc LIBRARIES tare::base)
