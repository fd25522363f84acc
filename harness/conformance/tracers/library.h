// The library that the check unloaded_library loads, traces from and unloads. It lies beside the
// conformance program, as PROGRAM.so, and is one file that says TARE_UNLOADED_LIBRARY(MyTracer).
//
// It links nothing, and takes the tracer's code and state from the program, which exports them.
// Only what the tracer instantiates for library_called belongs to the library, and is unloaded with
// it. GCC needs -fno-gnu-unique, or the library can never be unloaded.
#pragma once

#include <typeinfo>

#include "tare/tracer.h"

namespace tare::conformance::tracers {

struct UnloadedLibrary {
  const char* (*type_name)();
  // Emits library_called{number, kLibraryFunction} for the task, and then for the CPU.
  void (*emit)(void* writer, std::uint32_t number);
};

inline constexpr const char* kLibrarySymbol = "tare_unloaded_library";
inline constexpr std::string_view kLibraryFunction = "a function of the library";

template <class T>
constexpr UnloadedLibrary library_for() {
  return {[] { return typeid(T).name(); },
          [](void* writer, std::uint32_t number) {
            const events::LibraryCalled event{number, kLibraryFunction};
            static_cast<typename T::Writer*>(writer)->emit(event);
            static_cast<typename T::Writer*>(writer)->emit_on_cpu(event);
          }};
}

}  // namespace tare::conformance::tracers

#define TARE_UNLOADED_LIBRARY(...)                                                             \
  extern "C" [[gnu::visibility(                                                                \
      "default")]] const ::tare::conformance::tracers::UnloadedLibrary tare_unloaded_library = \
      ::tare::conformance::tracers::library_for<__VA_ARGS__>();
