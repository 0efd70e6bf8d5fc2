#include "tests/support/node.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "evals/harness/process.h"

#include <fmt/format.h>

namespace stillgreen {

std::string nodeOfAtLeast(int version) {
    const auto found = harness::runProcess(
        {{"/bin/sh", "-c",
          fmt::format("node -p 'parseInt(process.versions.node) >= {} ? process.execPath : \"\"'", version)},
         {},
         {{"PATH", environmentValue("PATH")}}});
    return std::string(trimmed(found.out));
}

} // namespace stillgreen
