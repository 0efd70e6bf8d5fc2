#include "app/cli/exhaustion.h"

#include "app/operation/operation.h"

#include <csignal>
#include <exception>
#include <new>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

bool isExhaustion(const std::exception_ptr& thrown) {
    try {
        if (thrown)
            std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
        return true;
    } catch (const std::system_error& error) {
        return error.code() == std::errc::resource_unavailable_try_again;
    } catch (...) {
        return false;
    }
    return false;
}

/// It allocates nothing.
[[noreturn]] void exitForLackOfMemory(bool inJson) {
    const std::string_view words =
        inJson ? R"({"error": {"code": "limit", "message": "there is not enough memory for this"}})"
                 "\n"
               : "stillgreen: there is not enough memory for this\n";
    std::ignore = ::write(inJson ? STDOUT_FILENO : STDERR_FILENO, words.data(), words.size());
    ::_exit(exitProblem);
}

} // namespace

void reportExhaustionAtStart() {
    std::set_new_handler([] { exitForLackOfMemory(false); });
}

void reportExhaustion(bool inJson) {
    // The write then fails with EFBIG. Unlike ignoring the signal, a handler is not passed on to a child.
    if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN)
        std::signal(SIGXFSZ, SIG_IGN);
    // From here on a failed allocation throws, so that a server can refuse one request and go on.
    std::set_new_handler(nullptr);

    static const bool isJson = inJson;
    static const std::terminate_handler usual = std::set_terminate([] {
        if (!isExhaustion(std::current_exception()))
            usual();
        exitForLackOfMemory(isJson);
    });
}

} // namespace stillgreen::cli
