#pragma once

namespace stillgreen {

/// The address of a function of a shared library, which is opened if need be and never closed. Throws a
/// Refusal if either cannot be found.
[[nodiscard]] void* findInLibrary(const char* library, const char* function);

} // namespace stillgreen

/// A function of a library that is not linked, with its declared type: `LAZY("libz.so.1", crc32)(0, bytes,
/// size)`. Loading libcurl, libpq and libmicrohttpd with all that they bring takes longer than most commands
/// do.
#define LAZY(library, function)                                                                              \
    ([] {                                                                                                    \
        static const auto found =                                                                            \
            reinterpret_cast<decltype(&(function))>(::stillgreen::findInLibrary(library, #function));        \
        return found;                                                                                        \
    }())
