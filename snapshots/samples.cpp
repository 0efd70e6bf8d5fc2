#include "snapshots/samples.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace stillgreen {

std::span<const Sample> samples() {
    static constexpr std::array all{
#include "sample_files.inc"
    };
    return all;
}

Result<Sample> sampleNamed(std::string_view name) {
    std::vector<std::string> names;
    for (const Sample& sample : samples()) {
        if (sample.name() == name)
            return sample;
        names.emplace_back(sample.name());
    }
    return fail(ProblemCode::Usage, fmt::format("there is no sample {}", inQuotes(name)),
                fmt::format("The samples are {}.", listed(names)));
}

} // namespace stillgreen
