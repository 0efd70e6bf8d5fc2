#include "app/config/saved_logins.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/url.h"

#include <algorithm>
#include <cerrno>

#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

std::string loginsFolder() {
    return configurationFolder() + "/logins";
}

Result<std::string> loginFileFor(const std::string& url) {
    const std::string origin = http::originOf(url);
    if (origin.empty())
        return fail(ProblemCode::Usage, "expected a server's URL, found " + inQuotes(redacted(url)),
                    "Write it like https://green.example.com.");
    return loginsFolder() + '/' + http::pathSegment(origin);
}

} // namespace

Result<void> saveLogin(const std::string& url, std::string_view token) {
    const std::string file = TRY(loginFileFor(url));
    const std::string line(trimmed(token));
    if (line.empty() || std::ranges::any_of(line, [](char each) { return isAscii(each) && each < ' '; }))
        return fail(ProblemCode::Usage, "expected a token, as one line of text");
    if (!makePrivateFolder(loginsFolder()))
        return fail(systemProblem("create", loginsFolder()));
    // `replaceFile` keeps the permissions of an old file.
    if (::chmod(file.c_str(), S_IRUSR | S_IWUSR) != 0 && errno != ENOENT)
        return fail(systemProblem("protect", file));
    return replaceFile(file, line + '\n', Readers::OwnerOnly);
}

Result<std::string> findLogin(const std::string& url) {
    const std::string file = TRY(loginFileFor(url));
    struct stat status {};
    if (::stat(file.c_str(), &status) != 0 && errno == ENOENT)
        return "";
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        return fail({ProblemCode::Forbidden,
                     "other users can read or change this saved token",
                     {.file = file},
                     "Run `stillgreen login` again, with a new token if others may have seen this one."});
    const Input input = TRY(readInput(file));
    return std::string(trimmed(input.text));
}

Result<bool> forgetLogin(const std::string& url) {
    const std::string file = TRY(loginFileFor(url));
    if (::unlink(file.c_str()) == 0)
        return true;
    if (errno == ENOENT)
        return false;
    return fail(systemProblem("remove", file));
}

} // namespace stillgreen
