// A JVM inside this process, reached through JNI. It needs no header of a JDK, so tare builds
// without one: the specification of JNI fixes the place of each function in its tables.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/base/strings.h"

namespace tare::java {

// A thread's JNIEnv*. A native method gets this, then its class, then its own arguments.
using Environment = void* const**;

// JNINativeMethod.
struct NativeMethod {
  const char* name;
  const char* signature;
  void* function;
};

// A java.nio.ByteBuffer over `bytes`, for a native method to return.
void* direct_buffer(Environment environment, std::span<char> bytes);

// A process can start only one, and can't stop it: leave with _exit(). Whatever can fail throws
// std::runtime_error, or OutOfMemory if the Java heap is full.
class Jvm {
 public:
  // `home` is the JDK's folder. The `natives` are bound to the class `natives_class`.
  Jvm(const std::string& home, const Strings& options, const char* natives_class,
      std::span<const NativeMethod> natives);

  // Makes the calling thread one of the JVM's while it lasts.
  class Thread {
   public:
    explicit Thread(const Jvm& jvm);
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;
    ~Thread();

    // A method `static long name(int)`.
    struct Method {
      void* owner;
      void* id;
    };
    Method find(const char* class_name, const char* name) const;
    std::uint64_t call(Method method, std::uint32_t argument) const;

   private:
    Environment machine_;
    Environment environment_ = nullptr;
  };

 private:
  Environment machine_ = nullptr;  // The JavaVM*, which has the same form.
};

}  // namespace tare::java
