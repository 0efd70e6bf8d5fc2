#include "core/json/syntax.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

#include <nlohmann/json.hpp>

namespace stillgreen::json {
namespace {

/// Builds nothing, and keeps the first fault.
struct FaultFinder : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
    std::size_t bytesRead = 0;
    std::string explanation;

    // NOLINTNEXTLINE(readability-identifier-naming): the parser calls it by this name.
    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) {
        // The text reads "[json.exception…] parse error at …: syntax error while … - <the fault>".
        const std::string_view what = error.what();
        const std::size_t dash = what.find(" - ");
        explanation = what.substr(dash != std::string_view::npos ? dash + 3 : what.find("] ") + 2);
        explanation = explanation.substr(0, explanation.find("; last read"));
        bytesRead = position;
        return false;
    }
};

} // namespace

Problem explainSyntax(std::string_view text, std::string_view verdict) {
    if (trimmed(text).empty())
        return {.code = ProblemCode::Syntax,
                .message = "the input is empty",
                .where = {.line = 1, .column = 1},
                .help = "Check the command that wrote it."};

    FaultFinder finder;
    if (nlohmann::json::sax_parse(text, &finder))
        return {.code = ProblemCode::Syntax, .message = "not JSON that can be read: " + std::string(verdict)};
    const bool cutOff = finder.bytesRead > text.size();
    return {.code = ProblemCode::Syntax,
            .message = "not JSON: " + shortened(repairUtf8(finder.explanation), 200),
            .where = locate(text, finder.bytesRead - 1),
            .help = cutOff ? "The text ends too soon: it may have been cut off."
                           : "Correct it there. JSON has no comments, single quotes or trailing commas."};
}

} // namespace stillgreen::json
