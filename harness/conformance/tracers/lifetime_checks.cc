// Checks around the start and end of tracers, threads and libraries.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstring>
#include <functional>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/library.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/script.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/paths.h"

namespace tare::conformance::tracers {
namespace {

struct AtThreadExit {
  ~AtThreadExit() { action(); }
  std::function<void()> action;
};

}  // namespace

void starts_empty(const Tested& plugin) {
  for (const char* which : {"first", "second"}) {
    stage(fmt::format("running the process's {} tracer", which));
    const auto tracer = plugin.start(tight_budget(), {});
    const auto writer = attach_as(*tracer, 1);
    std::uint64_t readable = 0;
    const TraceTotals totals = tracer->read_back([&](const TraceRecord&) { ++readable; });
    require(readable + totals.lost_events + totals.aged_out_events.value_or(0) == 0,
            "before any event, the {} tracer has {} readable, {} lost and {} aged out", which,
            readable, totals.lost_events, totals.aged_out_events.value_or(0));
    Oracle oracle;
    oracle.for_task(1).emit(*writer, 20);
    oracle.require_all_if_recorded(plugin, *tracer);
  }
}

void thread_churn(const Tested& plugin) {
  const auto tracer = plugin.start(2 * many_threads_budget(), {});
  Oracle oracle;
  for (TaskId task = 1; task <= 300;) {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&, &own = oracle.for_task(task++), &on_cpu = oracle.for_cpu(kAnyCpu)] {
        const auto writer = attach_as(*tracer, own.context_id);
        own.emit(*writer, 2);
        on_cpu.emit(*writer);
      });
    }
  }
  oracle.require_all(*tracer);
}

// Thread-locals are destroyed in reverse order of construction, and pthread keys after them. So
// both destructors here run after those of the tracer's thread-locals.
void thread_local_destructors(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  for (TaskId task = 1; task <= 3; ++task) {
    Stream& stream = oracle.for_task(task);
    std::function<void()> attach_and_emit = [&] { stream.emit(*attach_as(*tracer, task), 5); };
    std::unique_ptr<AnyWriter> writer;
    pthread_key_t key{};
    pthread_key_create(&key,
                       [](void* action) { (*static_cast<std::function<void()>*>(action))(); });
    stage("emitting as a thread exits");
    std::jthread([&] {
      thread_local const AtThreadExit at_exit{[&] {
        usleep(5000);  // Time for a background thread to tidy up after this one.
        stream.emit(*writer, 5);
        writer.reset();
        attach_and_emit();
      }};
      pthread_setspecific(key, &attach_and_emit);
      writer = attach_as(*tracer, task);
      stream.emit(*writer, 5);
    }).join();
    pthread_key_delete(key);
  }
  oracle.require_all_if_recorded(plugin, *tracer);
}

void unloaded_library(const Tested& plugin) {
  Script script(plugin);
  const std::string path = own_program_path() + ".so";
  void* const handle = dlopen(path.c_str(), RTLD_NOW);
  if (handle == nullptr) {
    if (access(path.c_str(), F_OK) != 0) skip("the library of library.h is not built: " + path);
    fail("a library that emits events can't be loaded: {}", dlerror());
  }
  const auto* library = static_cast<const UnloadedLibrary*>(dlsym(handle, kLibrarySymbol));
  if (library == nullptr || std::strcmp(library->type_name(), plugin.type_name) != 0) {
    skip(path + " was not built for this tracer");
  }
  stage("emitting from a library, and unloading it");
  {
    const OtherThreadsHeld held;
    for (std::uint32_t number = 0; number < 3; ++number) {
      library->emit(script.writer().address(), number);
      script.expect(events::LibraryCalled::kInfo,
                    std::array{widen(number), widen(kLibraryFunction)});
    }
    dlclose(handle);
  }
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) skip(path + " stays loaded");
  script.emit(events::Ints{1, 2});
  script.require_all();
}

}  // namespace tare::conformance::tracers
