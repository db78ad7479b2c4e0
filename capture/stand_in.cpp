// A libOpenCL that stands in for a loader without layers: it passes every call on to that loader, through the layer.
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <sys/stat.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "core/capture/logbook.hpp"

#define HNSTUNE_EXPORT extern "C" __attribute__((visibility("default")))

namespace {

using Open = void* (*)(const char*, int) noexcept;
using Table = std::array<void*, sizeof(cl_icd_dispatch) / sizeof(void*)>;

/// Where no next one is, the C library comes before this one.
Open system_dlopen() {
  void* next = dlsym(RTLD_NEXT, "dlopen");
  return reinterpret_cast<Open>(next != nullptr ? next : dlsym(RTLD_DEFAULT, "dlopen"));
}

std::string own_file() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(own_file), &own);
  return own.dli_fname;
}

/// It is also the one file among the folders of the search path, for a child process that was left only that variable.
std::string loader_file() {
  if (const char* named = std::getenv(hnstune::capture::loader_variable)) return named;
  const char* path = std::getenv("LD_LIBRARY_PATH");
  for (const char* at = path; at != nullptr; at = std::strchr(at + 1, ':')) {
    at += *at == ':' ? 1 : 0;
    std::string entry(at, std::strcspn(at, ":"));
    if (struct stat file = {}; stat(entry.c_str(), &file) == 0 && S_ISREG(file.st_mode)) return entry;
    if (*at == '\0') break;
  }
  return {};
}

[[gnu::noinline]] bool is_the_loader(const char* name) {
  struct stat given = {};
  struct stat loader = {};
  return name != nullptr && std::strchr(name, '/') != nullptr && stat(name, &given) == 0 &&
         stat(loader_file().c_str(), &loader) == 0 && given.st_dev == loader.st_dev && given.st_ino == loader.st_ino;
}

[[gnu::noinline]] void* open_own_file(int mode) { return system_dlopen()(own_file().c_str(), mode); }

// No function of OpenCL has over 14 arguments, and each is an integer or a pointer, as every result is. Linux's calling
// conventions give those a word each, and let a caller pass more than are taken. So one form serves for all.
using Word = intptr_t;
#define HNSTUNE_WORDS(type) \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m, type n

using Call = Word (*)(HNSTUNE_WORDS(Word));

/// For a function that is newer than the loader, which a program finds here and may then take for granted. Each of
/// those starts with an object, and an object with its driver's table.
template <size_t Place>
Word call_driver(HNSTUNE_WORDS(Word)) {
  const Call call = a != 0 ? (*reinterpret_cast<Call**>(a))[Place] : nullptr;  // NOLINT(performance-no-int-to-ptr)
  return call != nullptr ? call(HNSTUNE_WORDS()) : CL_INVALID_OPERATION;
}

#define HNSTUNE_PLACE(name) (offsetof(cl_icd_dispatch, name) / sizeof(void*))

Table layered_calls() {
  Table calls{};
  const std::string file = loader_file();
  void* loader = file.empty() ? nullptr : system_dlopen()(file.c_str(), RTLD_NOW);
  if (loader == nullptr) return calls;
  const auto find = [&](const char* name, Call otherwise) {
    void* found = dlsym(loader, name);
    return found != nullptr ? found : reinterpret_cast<void*>(otherwise);
  };
#define HNSTUNE_CALL(name) calls[HNSTUNE_PLACE(name)] = find(#name, call_driver<HNSTUNE_PLACE(name)>);
#include "capture/calls.inc"
#undef HNSTUNE_CALL
  const std::string own = own_file();
  void* layer = system_dlopen()((own.substr(0, own.rfind('/')) + "/layer.so").c_str(), RTLD_NOW);
  const auto start = reinterpret_cast<pfn_clInitLayer>(layer != nullptr ? dlsym(layer, "clInitLayer") : nullptr);
  const cl_icd_dispatch* hooks = nullptr;
  cl_uint count = 0;
  if (start == nullptr ||
      start(calls.size(), reinterpret_cast<cl_icd_dispatch*>(calls.data()), &count, &hooks) != CL_SUCCESS)
    return calls;
  for (size_t i = 0; i < calls.size() && i < count; ++i) {
    if (void* hook = reinterpret_cast<void* const*>(hooks)[i]; hook != nullptr && calls[i] != nullptr) calls[i] = hook;
  }
  return calls;
}

[[gnu::noinline]] Call call_at(size_t place) {
  static const Table calls = layered_calls();
  return reinterpret_cast<Call>(calls[place]);
}

}  // namespace

#define HNSTUNE_CALL(name)                                                 \
  HNSTUNE_EXPORT Word forward_##name(HNSTUNE_WORDS(Word)) __asm__(#name);  \
  Word forward_##name(HNSTUNE_WORDS(Word)) {                               \
    const Call call = call_at(HNSTUNE_PLACE(name));                        \
    return call != nullptr ? call(HNSTUNE_WORDS()) : CL_INVALID_OPERATION; \
  }
#include "capture/calls.inc"

/// For a program that opens the loader by its path. Other libraries are sought as seen from the caller, so the call
/// must stay a jump.
HNSTUNE_EXPORT void* dlopen(const char* file, int mode) noexcept {
  return is_the_loader(file) ? open_own_file(mode) : system_dlopen()(file, mode);
}
