#include "tests/fuzz/targets.h"
#include "tests/support/sandbox.h"

#include <filesystem>

namespace stillgreen {
namespace {

TEST(Fuzzing, EverySeedAndEveryFindingKeepsItsTargetsPromises) {
    for (const auto& [name, target] : fuzz::targets())
        for (const auto& input :
             std::filesystem::directory_iterator(harness::sourcePath("tests/fuzz/inputs/" + name)))
            EXPECT_NO_THROW(target(orRefuse(readBytes(input.path())))) << input.path();
}

} // namespace
} // namespace stillgreen
