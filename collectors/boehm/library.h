// libgc is one heap for the whole process, set up once and never taken down.
#pragma once

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

#include "runtime/base/function_ref.h"

namespace tare::boehm {

// Sets the library up, if this is the first call, to mark on `cpus` threads.
void start_library(unsigned cpus);

// libgc's kind for an object with or without pointers. Both kinds are zeroed and unpadded.
int object_kind(bool has_pointers) noexcept;

// Runs `action` under the library's lock, and so never during a collection.
void with_library_lock(FunctionRef<void()> action);

}  // namespace tare::boehm
