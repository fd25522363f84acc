// Which sanitizer this file is compiled with. GCC and Clang say so in different ways.
#pragma once

#ifdef __has_feature
#define TARE_HAS_FEATURE(name) __has_feature(name)
#else
#define TARE_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || TARE_HAS_FEATURE(address_sanitizer)
#define TARE_ASAN 1
#endif
#if defined(__SANITIZE_THREAD__) || TARE_HAS_FEATURE(thread_sanitizer)
#define TARE_TSAN 1
#endif
