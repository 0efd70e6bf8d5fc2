#include "app/sources/fetch.h"

#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/utf8.h"
#include "core/net/http_client.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::sources {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostRedirects = 5;
constexpr std::size_t longestCause = 1000;

/// Returns the next page's URL from a Link header such as `<URL>; rel="next", <URL>; rel="last"`.
std::string nextInLink(std::string_view header) {
    for (const std::string_view link : split(header, "<"))
        if (const std::size_t end = link.find('>');
            end != std::string_view::npos && contains(link.substr(end), "rel=\"next\""))
            return std::string(link.substr(0, end));
    return {};
}

/// Returns when a rate limit ends, or nothing if the response is not about one. GitHub also uses status 403
/// for rate limits.
std::optional<Instant> endOfRateLimit(http::Response& response, Instant now) {
    const bool isSpent = response.headers["x-ratelimit-remaining"] == "0";
    const bool saysLimited = isSpent || response.retryAfter != 0s || contains(response.body, "rate limit");
    if (response.status != 429 && (response.status != 403 || !saysLimited))
        return std::nullopt;
    const auto reset = parseInteger(response.headers["x-ratelimit-reset"]);
    Instant end = now + 1min;
    if (response.retryAfter > 0s)
        end = now + response.retryAfter;
    else if (isSpent && reset)
        end = Instant(std::chrono::seconds(std::clamp<std::int64_t>(*reset, 0, 1LL << 40U)));
    return std::clamp<Instant>(end, now + 1s, now + 6h);
}

std::string helpForHttpStatus(int status) {
    switch (status) {
    case 401: return "Its credentials are missing, wrong or expired.";
    case 403: return "Its credentials do not allow this.";
    case 404: return "Either it is not there, or the credentials give no access to it.";
    default: return {};
    }
}

[[noreturn]] void failByStatus(const WebApi::Page& page, const std::string& url) {
    const Json answer = Json::parse(page.body.substr(0, 16'384), nullptr, false);
    std::string said;
    for (const char* key : {"title", "error", "detail", "message"})
        if (answer.contains(key) && answer[key].is_string())
            said = answer.value(key, "");
    failPoll(fmt::format("{} answered {} for {}{}", http::hostIn(url), page.status, http::pathOf(url),
                         said.empty() ? "" : ": " + shortened(said, longestCause)),
             helpForHttpStatus(page.status));
}

} // namespace

ImportedFile& Fetch::beginResults(std::string_view kind) {
    reading.now = clockNow();
    ImportedFile& file = results.emplace(source, reading);
    file.system = file.reading.format = file.reading.title = kind;
    file.listsRuns = true;
    file.runList.goesOn = false;
    return file;
}

FoundJob& Fetch::jobOfResults(std::string_view name) {
    FoundJob& job = results.value().job(name);
    job.isHistory = true;
    // Old results may have been deleted, so their absence does not make the job owe runs from before its
    // lane.
    job.createdAt = now;
    return job;
}

std::string Fetch::recall(std::string_view name) const {
    return cacheFolder.empty() ? "" : readBytes(cacheFolder + '/' + sha256(name).substr(0, 32)).value_or("");
}

void Fetch::keep(std::string_view name, std::string_view text) const {
    if (!cacheFolder.empty() && makePrivateFolder(cacheFolder))
        std::ignore = replaceFile(cacheFolder + '/' + sha256(name).substr(0, 32), text, Readers::OwnerOnly);
}

void failPoll(std::string message, std::string help) {
    throw Refusal({.code = ProblemCode::SourceError, .message = std::move(message), .help = std::move(help)});
}

std::optional<Problem> tryForOneJob(const Fetch& fetch, const std::vector<std::string>& secrets,
                                    const std::function<void()>& ask) {
    Problem problem;
    try {
        ask();
        return std::nullopt;
    } catch (const Refusal& refusal) {
        problem = refusal.problem();
        if (fetch.retryAt > fetch.now || fetch.deadline.passed() || fetch.stop.stop_requested() ||
            problem.isShortage)
            throw;
    } catch (const Json::exception& error) {
        problem = {.code = ProblemCode::SourceError,
                   .message = std::string("the answer has an unexpected shape: ") + error.what(),
                   .help = "Check the source's kind and url."};
    }
    problem.message = withoutSecrets(std::move(problem.message), secrets);
    return problem;
}

Program::Program(ConfigEntry& settings, std::vector<std::string> usual)
    : command_{.arguments = settings.entry().maybe("program", readTexts).value_or(std::move(usual)),
               .environment = process::ownEnvironment(),
               .input = process::noStream,
               .closesOtherDescriptors = true,
               .ownGroup = true,
               .resetsIgnoredSignals = true} {
    if (command_.arguments.empty())
        settings.entry().refuse("this names no program");
    if (const auto variables = settings.entry().find("env"))
        variables->forEachMember([&](std::string_view name, const json::Value& value) {
            const bool isPlain = value.is(json::Kind::String) && !namesSecret(name);
            setVariable(std::string(name), isPlain ? value.string() : settings.secretIn(value));
        });
}

void Program::setVariable(const std::string& name, std::string value) {
    if (!value.empty())
        command_.environment.value()[name] = std::move(value);
}

process::Finished Program::run(const Fetch& fetch, const std::vector<std::string>& arguments) const {
    process::Command command = command_;
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    process::Finished finished = orRefuse(process::run(
        std::move(command),
        {.capturesOutput = true, .deadline = fetch.deadline, .stop = fetch.stop, .keepsErrorApart = true}));
    if (finished.exit.status == 0)
        return finished;
    const std::string& name = command_.arguments.front();
    if (fetch.deadline.passed())
        failPoll(name + " did not finish within the source's timeout");
    const std::string_view said = trimmed(finished.error);
    failPoll(fmt::format("{} exited with status {}{}{}", name, finished.exit.status, said.empty() ? "" : ": ",
                         repairUtf8(said.substr(said.size() - std::min(said.size(), longestCause)))));
}

Json WebApi::Page::json() const {
    // The reader bounds the nesting, which nlohmann's tree does not.
    if (!json::Document().parsePart(body))
        failPoll("the server's answer is not JSON",
                 "If it is a page that asks for a login, check the source's url and credentials.");
    return Json::parse(body);
}

WebApi::Page WebApi::ask(Fetch& fetch, const std::string& url, const std::optional<std::string>& body) const {
    std::string target = url.starts_with('/') ? root.substr(0, root.find_last_not_of('/') + 1) + url : url;
    // A cache entry holds the ETag, the next page's URL and the body, separated by newlines.
    const std::string kept = asksIfChanged ? fetch.recall(url) : "";
    const std::size_t first = kept.find('\n');
    const std::size_t second = kept.find('\n', first + 1);
    for (std::size_t redirects = 0; redirects <= mostRedirects; ++redirects) {
        std::vector<std::string> sent = headers;
        if (http::originOf(target) == http::originOf(root))
            sent.insert(sent.end(), credentials.begin(), credentials.end());
        if (second != std::string::npos)
            sent.push_back("If-None-Match: " + kept.substr(0, first));
        if (body)
            sent.emplace_back("Content-Type: application/json");
        http::Response response = orRefuse(http::exchange({target, std::move(sent), body, fetch.authorities,
                                                           fetch.deadline, limits::answerBytes, fetch.stop}));
        // Some versions of libcurl leave the end of the line in a header that has no value.
        for (auto& [name, value] : response.headers)
            value = std::string(trimmed(value));
        if (const auto end = endOfRateLimit(response, clockNow())) {
            fetch.retryAt = *end;
            failPoll(fmt::format("{} has a rate limit, which holds until {}", http::hostIn(target),
                                 formatInstant(*end)));
        }
        if (response.status == 304 && second != std::string::npos)
            return {200, kept.substr(second + 1), kept.substr(first + 1, second - first - 1)};
        if (!response.redirect.empty() && !body) {
            target = response.redirect;
            continue;
        }
        Page page{response.status, std::move(response.body), nextInLink(response.headers["link"]),
                  std::move(response.headers)};
        if (page.status / 100 != 2 && page.status != 404)
            failByStatus(page, target);
        if (asksIfChanged && page.status == 200 && page.headers.contains("etag"))
            fetch.keep(url, fmt::format("{}\n{}\n{}", page.headers["etag"], page.next, page.body));
        return page;
    }
    failPoll(fmt::format("{} redirects more than {} times", http::hostIn(root), mostRedirects));
}

WebApi::Page WebApi::get(Fetch& fetch, const std::string& url) const {
    if (!fetch.pagesRead.insert(url).second)
        failPoll(fmt::format("the pages of {} lead back to one that has been read", http::hostIn(root)));
    Page page = ask(fetch, url);
    if (page.status == 404)
        failByStatus(page, url.starts_with('/') ? root + url : url);
    return page;
}

WebApi::Page WebApi::post(Fetch& fetch, const std::string& url, const Json& body) const {
    Page page = ask(fetch, url, json::compact(body));
    if (page.status == 404)
        failByStatus(page, root + url);
    return page;
}

} // namespace stillgreen::sources
