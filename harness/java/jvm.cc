#include "harness/java/jvm.h"

#include <dlfcn.h>

#include <future>
#include <stdexcept>
#include <vector>

#include "tare/collector.h"

namespace tare::java {
namespace {

constexpr std::int32_t kJniVersion10 = 0x000a0000;

// Places in the table of a JavaVM,
constexpr std::size_t kAttachCurrentThread = 4;
constexpr std::size_t kDetachCurrentThread = 5;
// and in that of a JNIEnv.
constexpr std::size_t kFindClass = 6;
constexpr std::size_t kExceptionOccurred = 15;
constexpr std::size_t kExceptionClear = 17;
constexpr std::size_t kGetObjectClass = 31;
constexpr std::size_t kGetMethodId = 33;
constexpr std::size_t kCallObjectMethodA = 36;
constexpr std::size_t kGetStaticMethodId = 113;
constexpr std::size_t kCallStaticLongMethodA = 134;
constexpr std::size_t kGetStringUtfChars = 169;
constexpr std::size_t kRegisterNatives = 215;
constexpr std::size_t kNewDirectByteBuffer = 229;

struct JavaVmOption {
  const char* text;
  void* extra = nullptr;
};

struct JavaVmInitArgs {
  std::int32_t version;
  std::int32_t option_count;
  const JavaVmOption* options;
  std::uint8_t ignores_unrecognised = 0;
};

union JavaValue {
  std::int32_t integer;
  std::int64_t widest;
};

template <class Result = void*, class... Arguments>
Result jni(Environment table, std::size_t place, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Environment, Arguments...)>((*table)[place])(table,
                                                                                  arguments...);
}

// Throws if the last call left a Java exception.
void rethrow_pending(Environment environment) {
  void* thrown = jni(environment, kExceptionOccurred);
  if (thrown == nullptr) return;
  jni<void>(environment, kExceptionClear);
  void* to_string = jni(environment, kGetMethodId, jni(environment, kGetObjectClass, thrown),
                        "toString", "()Ljava/lang/String;");
  void* described = to_string == nullptr
                        ? nullptr
                        : jni(environment, kCallObjectMethodA, thrown, to_string, nullptr);
  // Only a full heap keeps an exception from describing itself.
  if (described == nullptr) throw OutOfMemory();
  const std::string text = jni<const char*>(environment, kGetStringUtfChars, described, nullptr);
  if (text.starts_with("java.lang.OutOfMemoryError")) throw OutOfMemory();
  throw std::runtime_error(text);
}

void* find_class(Environment environment, const char* name) {
  void* found = jni(environment, kFindClass, name);
  rethrow_pending(environment);
  return found;
}

}  // namespace

void* direct_buffer(Environment environment, std::span<char> bytes) {
  return jni(environment, kNewDirectByteBuffer, bytes.data(),
             static_cast<std::int64_t>(bytes.size()));
}

Jvm::Jvm(const std::string& home, const Strings& options, const char* natives_class,
         std::span<const NativeMethod> natives) {
  void* library = dlopen((home + "/lib/server/libjvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* symbol = library != nullptr ? dlsym(library, "JNI_CreateJavaVM") : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  const auto create =
      reinterpret_cast<std::int32_t (*)(Environment*, Environment*, JavaVmInitArgs*)>(symbol);
  std::vector<JavaVmOption> list;
  for (const std::string& option : options) list.push_back({option.c_str()});
  JavaVmInitArgs arguments{kJniVersion10, static_cast<std::int32_t>(list.size()), list.data()};

  // HotSpot can't guard the stack of a process's first thread, so another one starts it.
  std::async(std::launch::async, [&] {
    Environment environment = nullptr;
    if (create(&machine_, &environment, &arguments) != 0) {
      throw std::runtime_error("the JVM did not start with " + shell_line(options));
    }
    jni<std::int32_t>(environment, kRegisterNatives, find_class(environment, natives_class),
                      natives.data(), static_cast<std::int32_t>(natives.size()));
    rethrow_pending(environment);
    jni<std::int32_t>(machine_, kDetachCurrentThread);
  }).get();
}

Jvm::Thread::Thread(const Jvm& jvm) : machine_(jvm.machine_) {
  // It fails only if there is no room for the thread's object.
  if (jni<std::int32_t>(machine_, kAttachCurrentThread, &environment_, nullptr) != 0) {
    throw OutOfMemory();
  }
}

Jvm::Thread::~Thread() { jni<std::int32_t>(machine_, kDetachCurrentThread); }

Jvm::Thread::Method Jvm::Thread::find(const char* class_name, const char* name) const {
  void* owner = find_class(environment_, class_name);
  void* id = jni(environment_, kGetStaticMethodId, owner, name, "(I)J");
  rethrow_pending(environment_);
  return {owner, id};
}

std::uint64_t Jvm::Thread::call(Method method, std::uint32_t argument) const {
  const JavaValue value{.integer = static_cast<std::int32_t>(argument)};
  const auto result =
      jni<std::int64_t>(environment_, kCallStaticLongMethodA, method.owner, method.id, &value);
  rethrow_pending(environment_);
  return static_cast<std::uint64_t>(result);
}

}  // namespace tare::java
