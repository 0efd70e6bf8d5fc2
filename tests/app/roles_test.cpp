#include "app/api/table.h"
#include "app/operation/protocol.h"
#include "core/base/text.h"
#include "core/net/http_client.h"
#include "tests/support/serve.h"
#include "tests/support/specimen.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// What each role may do, what a narrow token can learn, and whose name is stored.
namespace stillgreen {
namespace {

/// The least role for each operation, written apart from the operations' rows. One that is not listed is for
/// no caller of a server.
std::optional<Role> leastRoleOf(std::string_view id) {
    static const std::map<Role, std::string_view> byRole{
        {Role::Viewer,
         "get_dashboards,"
         "get_summary,get_status,explain_lane,history,list_lanes,schedule,show_lane,get_lane_graph,list_runs,"
         "get_output,get_stats,list_activity,lane "
         "export,list_incidents,get_handover,get_snapshot,search_context,show,get_record,"
         "explain_source,inspect_ingestion,validate_record,validate,list_facts,list_commits,changes,check_"
         "stale,"
         "check_freshness,approve,audit,source list,get_caller,require_freshness,stale_with_findings"},
        {Role::Operator,
         "pause_lanes,resume_lanes,undo_marks,acknowledge,unacknowledge,add_note,record_fact,retract_fact,"
         "record_decision,"
         "retire_decision,commit,check_with_findings,decide_with_findings,store_signatures,make_ruling,"
         "record_ends,record_block"},
        {Role::Editor, "report_run,declare_lane,set_lane,retire_lanes,rename_lane,restore_tags,observe,dump,"
                       "lane pair,key revoke,append_events,report_runs,store_observations"}};
    for (const auto& [role, ids] : byRole)
        if (std::ranges::count(split(ids, ","), id) > 0)
            return role;
    return std::nullopt;
}

/// A server with a token for each role, and one for an admin of the lanes tagged `etl`.
struct Roles : Serve {
    std::map<std::string, std::string> tokens;
    Sandbox laptop;

    void SetUp() override {
        box.must({"lane", "add", "etl-load", "--tag", "etl", "--every", "1d"});
        box.must({"report", "etl-load", "failed", "--summary", "quota"});
        for (const std::string_view role : allNames<Role>)
            addToken(std::string(role), {"--role", std::string(role)});
        addToken("etl", {"--role", "admin", "--tag", "etl"});
        start();
    }

    void addToken(const std::string& name, Sandbox::Arguments rights) {
        rights.insert(rights.begin(), {"token", "add", name});
        tokens[name] = trimmed(box.must(std::move(rights)));
    }

    Finished as(const std::string& name, Sandbox::Arguments arguments, std::string input = {}) {
        laptop.environment["STILLGREEN_SERVER"] = server->url();
        laptop.environment["STILLGREEN_TOKEN"] = tokens.at(name);
        return laptop.run(std::move(arguments), std::move(input));
    }

    bool isForbidden(const std::string& name, const Sandbox::Arguments& arguments) {
        return contains(as(name, arguments).err, "[forbidden]");
    }

    http::Response ask(const std::string& name, const std::string& path,
                       std::optional<std::string> body = {}) {
        return orRefuse(http::exchange({.url = server->url(path),
                                        .headers = {"Authorization: Bearer " + tokens.at(name)},
                                        .body = std::move(body),
                                        .deadline = Deadline(std::chrono::seconds(30)),
                                        .maxBytes = 1U << 24U}));
    }

    /// A request that has a specimen for each required parameter.
    static Request specimenRequest(const Operation& operation) {
        Request request = Request::blank(operation, {.format = Format::Json});
        for (const Parameter& parameter : operation.parameters)
            if (parameter.isRequiredInJson() && !parameter.isPath())
                orRefuse(parameter.argument.read(request, specimenFor(parameter), parameter.name));
        return request;
    }

    /// Calls the operation's route with those specimens, and with `lane` for any lane in its path. It returns
    /// the status and the body.
    std::string callRoute(const std::string& name, const Operation& operation, const std::string& lane) {
        Request request = specimenRequest(operation);
        std::string path(operation.endpoint.path());
        std::string query;
        Json body = Json::object();
        for (const Parameter& parameter : operation.parameters) {
            const std::string key(parameter.json.key);
            if (const std::size_t place = path.find('{' + key + '}'); place != std::string::npos)
                path.replace(place, key.size() + 2, key == "lane" ? lane : "text");
            else if (parameter.isRequiredInJson() && operation.endpoint.takesBody())
                body[key] = parameter.argument.jsonIn(request);
            else if (parameter.isRequiredInJson())
                query += fmt::format("{}{}=quota", query.empty() ? '?' : '&', key);
        }
        box.write("body", json::compact(body));
        const std::string options =
            fmt::format("--oauth2-bearer {} -X {} {}", tokens.at(name), operation.endpoint.method(),
                        operation.endpoint.takesBody() ? "--data-binary @body" : "");
        const std::string status = curlAsStranger(path + query, options).substr(0, 3);
        return status + box.read("reply");
    }

    /// Adds lanes outside `etl`, in which every text holds the word `hush`.
    void addOtherTeamsLanes() const {
        box.must({"lane", "add", "hush-pay", "--tag", "hush-tag", "--owner", "hush-owner", "--label",
                  "hush label"});
        box.run({"run", "hush-pay", "--", "sh", "-c", "echo quota hush output; false"});
        box.must({"ack", "hush-pay", "--note", "hush note"});
        box.must({"lane", "add", "hush-reader", "--needs", "etl-load"});
        box.must({"lane", "set", "etl-load", "--needs", "hush-pay"});
        box.must({"lane", "pause", "hush-reader", "--note", "hush reason"});
        box.must({"report", "--dashboard", "hush-board", "healthy"});
        box.must({"fact", "add", "hush-pay", "is", "late"});
        box.must({"commit", "-m", "hush commit"});
        box.run({"guard", "lane:hush-pay", "--policy", "require-approval", "--", "true"});
    }
};

/// Whether a refusal is for the caller's role, and not for what the request names.
bool isRefusedByRole(std::string_view body) {
    return contains(body, "needs the role") || contains(body, "only on the server's own machine");
}

TEST_F(Roles, EachOperationIsRunForExactlyTheRolesThatMay) {
    for (const std::string_view name : allNames<Role>) {
        for (const Operation& operation : operations()) {
            const std::optional<Role> least = leastRoleOf(operation.id());
            const http::Response response = ask(std::string(name), std::string(protocol::path),
                                                orRefuse(protocol::encode(specimenRequest(operation))));
            if (least && *fromName<Role>(name) >= *least)
                EXPECT_FALSE(isRefusedByRole(response.body) || response.status >= 500)
                    << name << ": " << operation.id() << response.body;
            else if (least)
                EXPECT_TRUE(response.status == 403 && isRefusedByRole(response.body))
                    << name << ": " << operation.id() << response.body;
            else
                EXPECT_THAT(response.status, testing::AnyOf(400, 403)) << name << ": " << operation.id();
        }
    }
}

TEST_F(Roles, EachRouteAnswersExactlyTheRolesThatMay) {
    for (const std::string_view name : allNames<Role>) {
        for (const Operation& operation : servedOperations()) {
            const std::string answer = callRoute(std::string(name), operation, "text");
            EXPECT_EQ(answer.starts_with("403") && isRefusedByRole(answer),
                      *fromName<Role>(name) < leastRoleOf(operation.id()).value())
                << name << ": " << operation.endpoint.route << answer;
        }
    }
}

TEST_F(Roles, NoRoleReachesAHigherOneByOtherArguments) {
    EXPECT_TRUE(isForbidden("operator", {"lane", "list", "--urls"}));
    EXPECT_THAT(as("editor", {"lane", "list", "--urls"}).out, HasSubstr(server->url("/ping/")));
    EXPECT_TRUE(isForbidden("editor", {"approve", "abc"}));
    EXPECT_TRUE(isForbidden("admin", {"notify", "--now"}));
    EXPECT_EQ(as("viewer", {"notify", "--log"}).status, 0);
    EXPECT_TRUE(isForbidden("operator", {"retire", "observation:abc"}));
    for (const char* command :
         {"prune --older-than 1d", "backup copy.db", "key rotate --keep 0s", "token add eve", "sync"}) {
        const std::vector<std::string_view> parts = words(command);
        EXPECT_THAT(as("admin", {parts.begin(), parts.end()}).err,
                    HasSubstr("only on the server's own machine"));
    }

    json::Document reply;
    orRefuse(reply.parse(as("editor", {"lane", "retire", "etl-load", "--json"}).out));
    const json::Value root = reply.root();
    const std::string retired = idOf(std::get<Mark>(readEvent(root.at("event"), never)));
    const Json undo{{"revision", 1},
                    {"operation", "undo_marks"},
                    {"arguments", {{"lanes", {"etl-load"}}, {"marks", {retired}}}}};
    EXPECT_EQ(ask("operator", std::string(protocol::path), json::compact(undo)).status, 403);
    EXPECT_EQ(ask("editor", std::string(protocol::path), json::compact(undo)).status, 200);
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), "etl-load");
}

TEST_F(Roles, AnOperatorClosesOnlyAnOpenRunAndOnlyAsFailed) {
    EXPECT_TRUE(isForbidden("operator", {"report", "etl-load", "failed", "--run", "7"}));
    box.run({"import", "-"}, fmt::format(R"({{"type":"run","lane":"etl-load","run":"7","startedAt":"{}"}})",
                                         formatInstant(clockNow())));
    for (const char* outcome : {"success", "skipped", "healthy"})
        EXPECT_TRUE(isForbidden("operator", {"report", "etl-load", outcome, "--run", "7"}));
    EXPECT_TRUE(isForbidden("viewer", {"report", "etl-load", "failed", "--run", "7"}));
    EXPECT_EQ(lane(), "failed true");
    EXPECT_EQ(as("operator", {"report", "etl-load", "failed", "--run", "7"}).status, 0);
    EXPECT_EQ(lane(), "failed false");
}

TEST_F(Roles, AServerTakesNoPathOfItsOwnMachine) {
    for (const Operation& operation : operations()) {
        for (const Parameter& parameter : operation.parameters) {
            if (!parameter.isPath() || !leastRoleOf(operation.id()))
                continue;
            Request request = specimenRequest(operation);
            orRefuse(parameter.argument.read(request, box.path(".config"), parameter.name));
            EXPECT_THAT(ask("admin", std::string(protocol::path), orRefuse(protocol::encode(request))).body,
                        HasSubstr("the server does not take"))
                << operation.id() << ' ' << parameter.name;
        }
    }
}

TEST_F(Roles, ARecordThatNamesAFileOfTheServerRevealsNothingOfIt) {
    laptop.write("page.md", "# Page\n\nPlain words.\n");
    for (const char* name : {"private.yaml", "private.md"}) {
        box.write(name, "# Private\n\nhush words\n");
        laptop.must({"ingest", "page.md", "--pages", "--collection", box.path(name), "--db",
                     name + std::string(".db")});
        const std::string events = laptop.must({"dump", "--db", name + std::string(".db")});
        EXPECT_EQ(as("editor", {"import", "-"}, events).status, 0);
        const std::string checked = ask("editor", "/v1/freshness?references=page:page.md").body;
        EXPECT_THAT(checked, HasSubstr(name));
        EXPECT_THAT(checked + box.must({"audit"}), Not(HasSubstr("hush")));
    }
}

TEST_F(Roles, ANarrowTokenLearnsNothingOfOtherLanes) {
    addOtherTeamsLanes();
    EXPECT_THAT(as("admin", {"search", "quota"}).out, HasSubstr("hush"));

    for (const char* page : {"/", "/tags/etl", "/lanes/etl-load", "/metrics", "/badge.svg"})
        EXPECT_THAT(ask("etl", page).body, Not(HasSubstr("hush"))) << page;
    for (const char* command :
         {"status", "search quota", "lane graph", "lane show etl-load", "lane list --urls", "dump", "export",
          "history", "notify --log", "status --lane hsh-pay", "status --tag hsh-tag"}) {
        const std::vector<std::string_view> parts = words(command);
        const Finished finished = as("etl", {parts.begin(), parts.end()});
        EXPECT_THAT(finished.out + finished.err, Not(HasSubstr("hush"))) << command;
    }
    EXPECT_THAT(as("etl", {"search", "quota"}).out, HasSubstr("etl-load"));

    // A lane outside is answered exactly as one that does not exist.
    for (const Operation& operation : servedOperations()) {
        if (!contains(operation.endpoint.path(), "{lane}"))
            continue;
        std::string absent = callRoute("etl", operation, "hush-nil");
        if (const std::size_t place = absent.find("hush-nil"); place != std::string::npos)
            absent.replace(place, 8, "hush-pay");
        EXPECT_EQ(callRoute("etl", operation, "hush-pay"), absent) << operation.endpoint.route;
    }

    // The walks come last, since they also change the lane.
    for (const Operation& operation : servedOperations())
        EXPECT_THAT(callRoute("etl", operation, "etl-load"), Not(HasSubstr("hush")))
            << operation.endpoint.route;
    for (const Operation& operation : operations())
        EXPECT_THAT(
            ask("etl", std::string(protocol::path), orRefuse(protocol::encode(specimenRequest(operation))))
                .body,
            Not(HasSubstr("hush")))
            << operation.id();
}

TEST_F(Roles, ANarrowTokenChangesNoOtherLaneAndCannotWidenItself) {
    addOtherTeamsLanes();
    const std::string before = box.must({"dump"});
    for (const char* command :
         {"lane set hush-pay --add-tag etl", "lane add hush-pay --tag etl", "lane pause hush-pay",
          "lane retire hush-pay", "report hush-pay success", "note hush-pay text",
          "lane rename etl-load hush-pay", "lane add etl-new --tag etl --needs hush-reader",
          "lane add untagged", "report --dashboard board healthy", "fact add a b c"}) {
        const std::vector<std::string_view> parts = words(command);
        EXPECT_EQ(as("etl", {parts.begin(), parts.end()}).status, 2) << command;
    }
    EXPECT_EQ(box.must({"dump"}), before);
    EXPECT_EQ(as("etl", {"lane", "add", "etl-new", "--tag", "etl"}).status, 0);
    EXPECT_EQ(pick(as("etl", {"lane", "pause", "--lane", "*", "--json"}).out, {"/events/*/lane"}),
              "etl-load etl-new");
}

TEST_F(Roles, EachChangeIsStoredUnderItsTokensNameWhateverTheCallerSays) {
    const std::string from = formatInstant(clockNow());
    EXPECT_EQ(pick(as("operator", {"ack", "etl-load", "--by", "admin", "--note", "On it.", "--json"}).out,
                   {"/event/by", "/event/name"}),
              "operator admin");
    EXPECT_EQ(as("operator", {"lane", "pause", "etl-load", "--note", "Disk swap."}).status, 0);
    EXPECT_EQ(as("editor", {"import", "-"}, R"({"type":"lane","id":"new","by":"admin"})").status, 0);
    EXPECT_EQ(box.ask({"incidents"}, {"/incidents/0/notes/0/by"}), "operator");
    const std::string listed = as("viewer", {"activity", "--from", from, "--json"}).out;
    EXPECT_EQ(pick(listed, {"/activity/*/by", "/activity/*/action", "/activity/1/note", "/activity/2/name"}),
              "editor operator operator lane pause ack Disk swap. admin");
}

TEST_F(Roles, AServersOpenIncidentsAreTheLedgersAfterEachChange) {
    for (const char* change :
         {"lane add reader --needs etl-load", "report reader failed", "report other failed", "ack other",
          "lane rename other third", "report etl-load success", "lane pause reader", "lane retire third"}) {
        const std::vector<std::string_view> parts = words(change);
        box.must({parts.begin(), parts.end()});
        const Finished here = box.run({"incidents", "--open", "--format", "csv"});
        const Finished there = as("viewer", {"incidents", "--open", "--format", "csv"});
        EXPECT_EQ(there.out + std::to_string(there.status), here.out + std::to_string(here.status)) << change;
    }
}

TEST_F(Roles, APingKeyNamesNoAuthor) {
    box.write(
        "event",
        fmt::format(R"({{"type":"run","lane":"etl-load","outcome":"success","endedAt":"{}","by":"forged"}})",
                    formatInstant(clockNow())));
    EXPECT_THAT(curlAsStranger("/ping/key/events", "--data-binary @event"), testing::StartsWith("200"));
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("forged")));
}

TEST_F(Roles, LoginSavesATokenForOneOriginAndRevokingEndsIt) {
    EXPECT_THAT(laptop.run({"login", server->url()}, "not-a-token-of-this-server").err,
                HasSubstr("does not accept this token"));
    EXPECT_FALSE(laptop.has(".config/stillgreen/logins"));
    EXPECT_THAT(laptop.run({"login", server->url()}, tokens.at("operator") + '\n').out,
                HasSubstr("with the role operator"));
    EXPECT_EQ(laptop.shell("stat -c %a .config/stillgreen/logins/*").out, "600\n");
    EXPECT_EQ(laptop.ask({"whoami", "--server", server->url()}, {"/name", "/role"}), "operator operator");
    EXPECT_THAT(laptop.run({"whoami", "--server", fmt::format("http://localhost:{}", server->port())}).err,
                HasSubstr("needs a token"));

    EXPECT_EQ(box.ask({"token", "list"}, {"/tokens/*/name"}), "viewer operator editor admin etl");
    EXPECT_THAT(box.read(".config/stillgreen/config.yaml"), Not(HasSubstr(tokens.at("operator"))));
    box.must({"token", "revoke", "operator"});
    EXPECT_TRUE(eventually([&] { return laptop.run({"whoami", "--server", server->url()}).status == 2; }));
    EXPECT_EQ(laptop.ask({"logout", server->url()}, {"/deleted"}), "true");
}

TEST(ServersToken, SendsNoTokenBeyondLoopbackWithoutTls) {
    Sandbox laptop;
    laptop.environment["STILLGREEN_TOKEN"] = "0123456789abcdef";
    // The refusal comes before any lookup, and no resolver answers for this name.
    const Finished refused = laptop.run({"status", "--server", "http://green.invalid"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("without TLS"));
}

TEST_F(Roles, AClientOfAnotherRevisionIsToldBothVersions) {
    const std::string request =
        R"({"revision": 99, "version": "9.9.9", "operation": "get_status", "arguments": {}})";
    EXPECT_THAT(ask("viewer", std::string(protocol::path), request).body,
                HasSubstr("cannot answer this request of 9.9.9"));
}

} // namespace
} // namespace stillgreen
