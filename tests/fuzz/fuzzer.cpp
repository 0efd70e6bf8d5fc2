#include "core/base/files.h"
#include "tests/fuzz/targets.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const auto target =
        stillgreen::fuzz::targets().at(stillgreen::environmentValue("STILLGREEN_FUZZ_TARGET"));
    target({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
