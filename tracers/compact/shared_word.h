// Atomic access to plain words: those of the stored format, and those of tables that start as
// untouched zero pages, where no constructor runs.
#pragma once

#include <type_traits>

namespace tare::compact {

template <class T>
[[gnu::always_inline]] inline T load_relaxed(const T& word) noexcept {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

template <class T>
[[gnu::always_inline]] inline T load_acquire(const T& word) noexcept {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

template <class T>
[[gnu::always_inline]] inline void store_relaxed(T& word, std::type_identity_t<T> value) noexcept {
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
}

template <class T>
[[gnu::always_inline]] inline void store_release(T& word, std::type_identity_t<T> value) noexcept {
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
}

template <class T>
T exchange_word(T& word, std::type_identity_t<T> value) noexcept {
  return __atomic_exchange_n(&word, value, __ATOMIC_ACQ_REL);
}

// Compare and swap.
template <class T>
bool replace_word(T& word, std::type_identity_t<T> expected,
                  std::type_identity_t<T> value) noexcept {
  return __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

template <class T>
void raise_word(T& word, std::type_identity_t<T> least) noexcept {
  T known = load_acquire(word);
  while (known < least && !replace_word(word, known, least)) known = load_acquire(word);
}

// Orders this thread's accesses as seen by its own signal handlers, and by any thread that has
// called fence_all_threads().
[[gnu::always_inline]] inline void compiler_fence() noexcept {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

}  // namespace tare::compact
