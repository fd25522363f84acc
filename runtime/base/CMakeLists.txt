# Users link this, and must get only the files that they use: std::from_chars, for one, has a unique
# symbol that would keep their shared library from ever being unloaded.
tare_library(base PER_FILE SOURCES *.cc PUBLIC Threads::Threads PRIVATE fmt::fmt)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES *_test.cc LIBRARIES tare::base)
