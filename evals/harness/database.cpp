#include "evals/harness/database.h"

#include "core/base/files.h"
#include "core/postgres/connection.h"
#include "evals/harness/home.h"
#include "evals/harness/sockets.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <pwd.h>
#include <unistd.h>

namespace stillgreen::harness {
namespace {

std::string programsFolder() {
    std::string newest;
    std::error_code error;
    for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", error))
        if (std::filesystem::exists(version.path() / "bin/initdb"))
            newest = std::max(newest, (version.path() / "bin/").string());
    return newest;
}

constexpr Duration timeout = std::chrono::seconds(60);

} // namespace

Database::Database(bool durable) : durable_(durable), port_(freePort()) {
    if (const passwd* nobody = ::geteuid() == 0 ? ::getpwnam("nobody") : nullptr)
        std::ignore = ::chown(folder_.path().c_str(), nobody->pw_uid, nobody->pw_gid);
    if (const Finished made = runProcess(
            launch("initdb", {"--no-sync", "--username=postgres", "--encoding=UTF8", "--locale=C"}));
        made.status != 0)
        throw std::runtime_error("initdb failed: " + made.err);
    folder_.write("data/pg_hba.conf",
                  "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
    start();
}

Launch Database::launch(const std::string& program, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {programsFolder() + program, "-D", folder_.path("data")});
    // It also goes when its parent does, however that ends.
    arguments.insert(arguments.begin(), {"setpriv", "--pdeathsig=QUIT"});
    if (::geteuid() == 0)
        arguments.insert(arguments.begin() + 1, {"--reuid=nobody", "--regid=nogroup", "--clear-groups"});
    return {.arguments = std::move(arguments), .folder = folder_.path()};
}

void Database::start() {
    server_.emplace(launch("postgres", {"-p", std::to_string(port_), "-h", "127.0.0.1", "-k", "",
                                        durable_ ? "--fsync=on" : "--fsync=off"}));
    if (!eventually([&] { return catching([&] { execute("SELECT 1"); }).has_value(); }))
        throw std::runtime_error("PostgreSQL did not start: " + server_->err());
}

void Database::crash() {
    if (!server_)
        return;
    server_->signal(SIGQUIT);
    server_->wait();
    server_.reset();
}

std::string Database::url(std::string_view database, std::string_view user) const {
    return fmt::format("postgresql://{}@127.0.0.1:{}/{}", user, port_, database);
}

std::string Database::execute(const std::string& sql, std::string_view database) const {
    std::string value;
    postgres::Connection(url(database), timeout).execute(sql, [&](const postgres::Row& row) {
        value = row.text(0);
    });
    return value;
}

std::string Database::fresh() {
    const std::string name = fmt::format("ledger{}", ++databases_);
    execute("CREATE DATABASE " + name);
    return url(name);
}

} // namespace stillgreen::harness
