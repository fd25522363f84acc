# Quill is all headers, with its own copy of fmt, so nothing else comes from the prefix it is in.
find_package(quill QUIET CONFIG)
if(NOT quill_FOUND OR quill_VERSION VERSION_LESS 7.3 OR quill_VERSION VERSION_GREATER_EQUAL 8)
  tare_add_unavailable(KIND tracer NAME quill INSTALL
    "micromamba create -p DIR -c conda-forge quill=7.3, then configure with -DCMAKE_PREFIX_PATH=DIR")
  return()
endif()

get_target_property(quill_headers quill::quill INTERFACE_INCLUDE_DIRECTORIES)
tare_library(quill_tracer SOURCES quill_tracer.cc message_ring.cc PUBLIC tare::tracer_support)
# Generator expressions, because CMake refuses to export a plain path inside the build folder.
list(TRANSFORM quill_headers REPLACE "^.+$" "$<1:\\0>")
target_include_directories(tare_quill_tracer SYSTEM PUBLIC ${quill_headers})
# An assertion in Quill's backend fails whenever its grace period is off.
target_compile_definitions(tare_quill_tracer PUBLIC TARE_QUILL_VERSION="${quill_VERSION}"
                           PRIVATE NDEBUG)
tare_add_tracer(NAME quill HEADER quill_tracer.h TYPE tare::QuillTracer
                LIBRARIES tare::quill_tracer)
