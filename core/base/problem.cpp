#include "core/base/problem.h"

namespace stillgreen {

std::string describe(const Location& where) {
    std::string text = where.file;
    if (where.line > 0)
        text += (text.empty() ? "line " : ":") + std::to_string(where.line);
    if (where.column > 0)
        text += ":" + std::to_string(where.column);
    if (!where.path.empty())
        text += (text.empty() ? "" : ", at ") + where.path;
    return text;
}

std::string describe(const Problem& problem) {
    const std::string where = describe(problem.where);
    if (where.empty())
        return problem.message;
    return where + ": " + problem.message;
}

Problem inFile(Problem problem, std::string_view file) {
    if (problem.where.file.empty())
        problem.where.file = file;
    return problem;
}

Problem atPath(Problem problem, std::string_view path) {
    if (problem.where.path.empty())
        problem.where.path = path;
    return problem;
}

Problem shortageOf(std::string_view what) {
    return {.code = ProblemCode::Limit,
            .message = "there is not enough " + std::string(what) + " for this",
            .help = "Raise the limit (`ulimit -a` shows it), or ask about less at a time.",
            .isShortage = true};
}

} // namespace stillgreen
