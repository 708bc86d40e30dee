// MinGW frees a thread's thread_local objects and only then runs their destructors, which corrupts the heap. This
// takes the place of its function for registering them. The memory is freed by the destructor of a pthread key, and
// keys end in the order of their making, so a key made at start-up comes first.
#include <cxxabi.h>
#include <pthread.h>

#include <memory>
#include <new>

// In 32-bit code a destructor is __thiscall, which -Wpedantic objects to on a plain pointer.
#pragma GCC diagnostic ignored "-Wattributes"

namespace {

struct Cleanup {
  void(_GLIBCXX_CDTOR_CALLABI* destroy)(void*);
  void* object;
  Cleanup* next;
};

pthread_key_t key;

void run_cleanups(void* first) {
  ::pthread_setspecific(key, first);
  // A destructor may add to the list.
  while (const std::unique_ptr<Cleanup> cleanup{static_cast<Cleanup*>(::pthread_getspecific(key))}) {
    ::pthread_setspecific(key, cleanup->next);
    cleanup->destroy(cleanup->object);
  }
}

[[gnu::constructor(101)]] void make_key() { ::pthread_key_create(&key, &run_cleanups); }

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler calls it by this name
extern "C" int __cxxabiv1::__cxa_thread_atexit(void(_GLIBCXX_CDTOR_CALLABI* destroy)(void*), void* object,
                                               void* /*library*/) noexcept {
  auto* cleanup = new (std::nothrow) Cleanup{destroy, object, static_cast<Cleanup*>(::pthread_getspecific(key))};
  return cleanup != nullptr ? ::pthread_setspecific(key, cleanup) : -1;
}
