#include "tests/support/values.h"

#include "evals/harness/places.h"
#include "snapshots/samples.h"

namespace stillgreen {

Instant at(std::string_view text) {
    return orRefuse(
        parseInstant(text.find('-') == 4 ? std::string(text) : "2026-07-28T" + std::string(text) + "Z"));
}

std::string sampleText(std::string_view name) {
    return std::string(orRefuse(sampleNamed(name)).text);
}

std::string samplePath(std::string_view name) {
    return harness::sourcePath("snapshots/samples/" + std::string(orRefuse(sampleNamed(name)).file));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

Result<Workspace> tryOpen(std::string text) {
    return Workspace::of({"test", std::move(text)}, {.now = at("2090-01-01T00:00Z")});
}

Workspace opened(std::string text) {
    return orRefuse(tryOpen(std::move(text)));
}

} // namespace stillgreen
