#include "app/remote/link.h"

#include "core/base/limits.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::remote {
namespace {

/// Lanes are judged by the client's clock. One that is behind would not see the newest failures.
void requireSameClock(Instant serverNow, Instant askedAt, Instant answeredAt) {
    constexpr std::chrono::minutes tolerance{1};
    const Duration offBy = std::max(serverNow - answeredAt, askedAt - serverNow);
    if (offBy > tolerance)
        throw Refusal({.code = ProblemCode::Storage,
                       .message = fmt::format(
                           "this machine's clock is about {} {} the server's",
                           counted(std::chrono::round<std::chrono::minutes>(offBy).count(), "minute"),
                           serverNow > answeredAt ? "behind" : "ahead of"),
                       .help = "Set both clocks right. Lanes cannot be judged until they agree."});
}

} // namespace

bool Link::hasJustAnswered() const {
    const std::scoped_lock lock(mutex_);
    return !presumedThereUntil_.passed();
}

void Link::setAnswered(bool hasAnswered) {
    constexpr Duration presumedFor = std::chrono::seconds(2);
    const std::scoped_lock lock(mutex_);
    presumedThereUntil_ = Deadline(hasAnswered ? presumedFor : Duration::zero());
}

void Link::ask(const Json& request, Deadline deadline, const LineVisitor& visitLine,
               const std::function<void(const json::Value&)>& visitSummary) {
    if (deadline.left() > shortWait && !hasJustAnswered())
        ask(
            Json::object(), Deadline(shortWait), [](Tag, std::string_view) {}, [](const json::Value&) {});

    const Instant askedAt = clockNow();
    const Result<std::string> answer = post_(ledgerReadPath, json::compact(request), deadline);
    const Instant answeredAt = clockNow();
    if (!answer) {
        setAnswered(false);
        throw Refusal(answer.error());
    }
    if (answer->size() > limits::answerBytes)
        refuseAnswer("it is too large");

    Instant serverNow;
    const Result<void> read = catching([&] {
        json::Document document;
        orRefuse(document.parse(readAnswer(*answer, visitLine)));
        const json::Value summary = document.root();
        serverNow = instantIn(summary.at("now"));
        visitSummary(summary);
    });
    setAnswered(read.has_value());
    if (!read && read.error().code != ProblemCode::Storage && !read.error().isShortage)
        refuseAnswer(describe(read.error()));
    orRefuse(read);
    requireSameClock(serverNow, askedAt, answeredAt);
}

} // namespace stillgreen::remote
