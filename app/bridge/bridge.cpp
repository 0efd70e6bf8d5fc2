#include "app/bridge/bridge.h"

#include "app/api/table.h"
#include "app/bridge/readings.h"
#include "app/bridge/requests.h"
#include "app/decisions/reports.h"
#include "app/decisions/served_guard.h"
#include "app/runner/delivery.h"
#include "core/base/descriptor.h"
#include "core/base/folders.h"
#include "core/net/mcp_framing.h"
#include "core/process/output.h"

#include <atomic>
#include <deque>
#include <list>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <shared_mutex>
#include <thread>
#include <unistd.h>

namespace stillgreen::bridge {
namespace {

using namespace std::chrono_literals;
using json::Value;

/// Its threads take turns to wait for a request, and each serves the one that it got.
class Server {
public:
    Server(const Context& context, int input, int output)
        : ledger_(context.ledger), server_(context.server), referee_(context.ledger, context),
          options_(context.options), input_(input), output_(output) {}

    Result<void> run() {
        work();
        // No thread is started once the input has ended.
        threads_.clear();
        flushEnds(Ledger::defaultTimeout);
        return outcome_;
    }

private:
    static constexpr std::size_t maxThreads = 64;

    void work() {
        while (const std::unique_ptr<json::Document> request = nextRequest()) {
            const std::string line = json::compact(replyTo(request->root())) + '\n';
            ++idle_;
            const std::scoped_lock lock(writing_);
            std::ignore = writeAll(output_, line);
        }
    }

    /// Null once the input has ended.
    std::unique_ptr<json::Document> nextRequest() {
        const std::scoped_lock lock(reading_);
        while (!lines_.empty() || readMore()) {
            auto request = std::make_unique<json::Document>();
            const Result<bool> needsAnswer = catching([&] { return takeIn(lines_.front(), *request); });
            lines_.pop_front();
            if (!needsAnswer) {
                outcome_ = fail(needsAnswer.error());
                hasEnded_ = true;
                lines_.clear();
            }
            if (!needsAnswer.value_or(false))
                continue;
            if (--idle_ == 0 && threads_.size() < maxThreads && !hasEnded_) {
                ++idle_;
                threads_.emplace_back([this] { work(); });
            }
            return request;
        }
        return nullptr;
    }

    /// Whether the line is a request that is to be answered.
    bool takeIn(std::string_view line, json::Document& request) {
        orRefuse(request.parsePart(line));
        const Value root = request.root();
        if (!root.has("ended"))
            return root.at("id").integer() >= 0;
        keepEnds({{root.at("ended").string(), static_cast<int>(root.at("exitStatus").integer()), clockNow(),
                   std::string(root.textAt("runId"))}});
        return false;
    }

    /// The ends of actions wait a moment for a ruling to be written with, and connections a second.
    bool readMore() {
        while (lines_.empty() && !hasEnded_) {
            if (!Deadline(3ms).await(input_, POLLIN)) {
                flushEnds(1s);
                if (!Deadline(1s).await(input_, POLLIN) && std::exchange(keepsConnections_, false))
                    ledger_.engine().keepConnections(false);
                if (!Deadline(keepsConnections_ ? 0s : 10s).await(input_, POLLIN))
                    continue;
            }
            if (!std::exchange(keepsConnections_, true))
                ledger_.engine().keepConnections(true);
            const ssize_t count = ::read(input_, buffer_.data(), buffer_.size());
            hasEnded_ = count == 0 || (count < 0 && errno != EINTR);
            framer_.feed(
                {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))},
                [&](std::optional<std::string_view> line) { lines_.emplace_back(line.value_or("")); });
        }
        return !lines_.empty();
    }

    Json replyTo(const Value& request) {
        const Result<Json> result = catching([&] {
            // A process has one working folder, so it changes only between requests.
            const std::string folder = request.at("folder").string();
            if (const std::shared_lock shared(moving_); folder == folder_)
                return resultOf(request);
            const std::scoped_lock alone(moving_);
            if (::chdir(folder.c_str()) != 0)
                throw Refusal(systemProblem("enter", folder));
            folder_ = folder;
            return Json();
        });
        if (result && result->is_null())
            return replyTo(request);
        return {{"id", request.at("id").integer()},
                {result ? "result" : "error", result ? *result : toJson(result.error())}};
    }

    Json resultOf(const Value& message) {
        if (message.textAt("command") == "report")
            return deliverRun(message);
        Request request = requestIn(message);
        if (request.operation->name == "audit")
            flushEnds(Ledger::defaultTimeout);
        Readings readings(message);
        if (CheckOptions* options = checkOptionsIn(request))
            readings.offerTo(*options);
        Result<Json> result = catching([&] {
            if (request.operation->program)
                return ruleOn(request.as<GuardAction>(), {{}, request.options, ledger_});
            return request.operation->name == "decide" ? decideOn(request) : answerTo(request);
        });
        if (!readings.wanted().empty())
            return {{"wanted", readings.wanted()}};
        return orRefuse(std::move(result));
    }

    Json answerTo(const Request& request) const {
        const Reply reply =
            orRefuse(server_ != nullptr ? runThrough(*server_, request, {userName()}, ledger_.scope())
                                        : LocalClient({userName()}, ledger_).run(request));
        Json result = reply.report.document ? Json::parse(orRefuse(jsonTextOf(reply))) : reply.report.json();
        if (!reply.notes.empty())
            result["remarks"] = reply.notes;
        return result;
    }

    /// A decision that is refused because a premise does not hold is answered with the check that showed it.
    Json decideOn(Request request) const {
        Json refusal;
        request.as<Decide>().decision.onChecked = [&](const CheckResult& checked) {
            if (checked.state() != Freshness::Current)
                refusal = report(checked).json();
        };
        Result<Json> made = catching([&] { return answerTo(request); });
        if (made || made.error().code != ProblemCode::PremiseNotCurrent)
            return orRefuse(std::move(made));
        // That check does not cover `absent:PATH`, nor what a server finds a moment later.
        if (refusal.is_null())
            refusal = {{"state", nameOf(Freshness::StaleSource)}, {"error", toJson(made.error())}};
        return {{"refused", std::move(refusal)}};
    }

    Json ruleOn(const GuardAction& guard, const Context& context) {
        const GuardRequest& request = guard.request;
        const CheckOptions options = guard.flags.optionsIn(context);
        // A ruling that is written here at once saves the ends of earlier actions a commit of their own.
        const bool takesEnds = server_ == nullptr && request.wait == Duration::zero();
        const std::vector<ActionEnd> earlier = takesEnds ? takeEnds() : std::vector<ActionEnd>();
        const Result<Ruling> ruled =
            takesEnds ? rule(ledger_, request, options, earlier) : referee_.rule(request, options);
        if (!ruled || ruled->failure)
            keepEnds(earlier);
        if (!ruled)
            throw Refusal(ruled.error());
        Json result = ruled->allowed && ruled->state() == Freshness::Current
                          ? Json{{"allowed", true}, {"state", nameOf(Freshness::Current)}}
                          : report(*ruled).json();
        result["ruling"] = ruled->id;
        return result;
    }

    Json deliverRun(const Value& request) const {
        Event event = readEvent(request.at("event"), clockNow());
        if (kindOf(event) != EventKind::Run)
            request.refuse("only a run can be reported");
        // A report to a server is spooled and sent with no ledger to redact its summary.
        redact(event);
        OutputTail tail;
        tail.add(std::get<Run>(event).output);
        std::get<Run>(event).output = tail.text();
        // A ledger in memory must not be given the reports that other processes have left waiting.
        if (ledger_.path().empty() && !request.has("to")) {
            std::get<Run>(event).host = hostName();
            orRefuse(ledger_.append({std::move(event)}, clockNow()));
            return {{"gotThrough", true}, {"warnings", Json::array()}};
        }
        DestinationFlags flags{.caFile = options_.caFile, .isInsecure = options_.isInsecure};
        if (request.has("caFile"))
            flags.caFile = request.textAt("caFile");
        // A server that the caller named comes before $STILLGREEN_TO, and $STILLGREEN_SERVER after it.
        if (request.has("to"))
            flags.to = request.textAt("to");
        else if (server_ != nullptr && !environmentValue("STILLGREEN_SERVER").starts_with(options_.server))
            flags.server = options_.server;
        if (options_.db)
            flags.db = ledger_.path();
        std::vector<std::string> warnings;
        const Warn warn = [&](std::string_view text) { warnings.emplace_back(text); };
        const bool gotThrough = deliver(std::get<Run>(event), Destination::chosen(flags, ledger_, warn),
                                        Briefing::Scope::Nothing, request.flagAt("startGotThrough"), warn)
                                    .hints.has_value();
        return {{"gotThrough", gotThrough}, {"warnings", warnings}};
    }

    void keepEnds(const std::vector<ActionEnd>& ends) {
        const std::scoped_lock lock(ending_);
        ends_.insert(ends_.end(), ends.begin(), ends.end());
    }

    std::vector<ActionEnd> takeEnds() {
        const std::scoped_lock lock(ending_);
        return std::exchange(ends_, {});
    }

    void flushEnds(Duration most) {
        const std::vector<ActionEnd> ends = takeEnds();
        if (ends.empty())
            return;
        // A server that does not know a ruling will not know it later, and has recorded the other ends.
        if (const Result<void> recorded = referee_.recordEnds(ends, most);
            !recorded && recorded.error().code != ProblemCode::NotFound)
            keepEnds(ends);
    }

    const Ledger ledger_;
    const Client* const server_; ///< Null unless `ledger_` is a server's.
    const Referee referee_;
    const Options options_;
    const int input_;
    const int output_;

    std::mutex reading_;
    mcp::Framer framer_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16U);
    std::deque<std::string> lines_;
    bool hasEnded_ = false;
    Result<void> outcome_;
    bool keepsConnections_ = false;
    std::atomic<int> idle_ = 1;

    std::shared_mutex moving_;
    std::string folder_;
    std::mutex ending_;
    std::vector<ActionEnd> ends_;
    std::mutex writing_;
    std::list<std::jthread> threads_;
};

} // namespace

Result<void> serve(const Context& context, int input, int output) {
    return Server(context, input, output).run();
}

} // namespace stillgreen::bridge
