#include "core/base/lazy_library.h"

#include "core/base/result.h"

#include <fmt/core.h>

#include <cstdint>

#include <dlfcn.h>

namespace stillgreen {
namespace {

/// libcurl and libpq bring OpenSSL, which ordinarily frees its state as the process exits. A probe or a
/// connection that was given up on may still be using that state on its own thread.
void keepOpenSslAtExit(void* opened) {
    constexpr std::uint64_t noAtExit = 0x80000; // OPENSSL_INIT_NO_ATEXIT
    using Init = int (*)(std::uint64_t options, const void* settings);
    if (const auto init = reinterpret_cast<Init>(::dlsym(opened, "OPENSSL_init_crypto")))
        init(noAtExit, nullptr);
}

} // namespace

void* findInLibrary(const char* library, const char* function) {
    void* const opened = ::dlopen(library, RTLD_LAZY);
    void* const found = opened != nullptr ? ::dlsym(opened, function) : nullptr;
    if (found == nullptr)
        throw Refusal({.code = ProblemCode::Io,
                       .message = fmt::format("cannot load a library: {}", ::dlerror()),
                       .help = fmt::format("Install the package that has {}.", library)});
    keepOpenSslAtExit(opened);
    return found;
}

} // namespace stillgreen
