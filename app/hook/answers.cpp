#include "app/hook/answers.h"

#include "app/present/page.h"
#include "core/base/text.h"
#include "core/json/writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::hook {

std::string denialFor(std::string_view reason) {
    return json::compact({{"permissionDecision", "deny"}, {"permissionDecisionReason", reason}});
}

std::vector<std::string> causesOf(const Objection& objection) {
    std::vector<std::string> causes;
    if (objection.hasLostFiles)
        causes.emplace_back("the record of what you read was damaged, so any of it may have changed");
    for (const std::string& path : objection.changed)
        causes.push_back(path + " has changed");
    for (const std::string& path : objection.gone)
        causes.push_back(path + (stampOf(path).empty() ? " is gone" : " can no longer be read"));
    return causes;
}

std::string messageFor(const Objection& objection, const std::string& session) {
    // Claude Code cuts a hook's message at 10,000 characters.
    constexpr std::size_t longestList = 8000;
    constexpr std::size_t fewFiles = 10;
    std::string message = objection.hasLostFiles
                              ? "Blocked by Stillgreen:\n"
                              : "Blocked by Stillgreen: somebody else has changed what you read.\n";
    std::size_t unlisted = 0;
    for (const std::string& cause : causesOf(objection))
        if (message.size() < longestList)
            message += fmt::format("  - {}\n", printable(cause));
        else
            ++unlisted;
    if (unlisted > 0)
        message += fmt::format("  - and {} more\n", unlisted);
    if (objection.changed.empty())
        return message + "Check that your plan still holds, and then try this again.\n";

    message +=
        "Read each changed file again, with your tool for reading files or with `cat`. Then check that your "
        "plan still holds, and try again.\n";
    if (objection.changed.size() > fewFiles)
        return message + fmt::format("After reading those that you still rely on, you may drop the rest with "
                                     "`stillgreen hook forget --changed --session {}`.\n",
                                     printable(shellWord(session)));
    message += "This command is not blocked: cat";
    for (const std::string& path : objection.changed)
        message += ' ' + printable(shellWord(path));
    return message + '\n';
}

} // namespace stillgreen::hook
