#include "core/base/lazy_library.h"

#include "core/base/result.h"

#include <fmt/core.h>

#include <dlfcn.h>

namespace stillgreen {

void* findInLibrary(const char* library, const char* function) {
    void* const opened = ::dlopen(library, RTLD_LAZY);
    void* const found = opened != nullptr ? ::dlsym(opened, function) : nullptr;
    if (found == nullptr)
        throw Refusal({.code = ProblemCode::Io,
                       .message = fmt::format("cannot load a library: {}", ::dlerror()),
                       .help = fmt::format("Install the package that has {}.", library)});
    return found;
}

} // namespace stillgreen
