#include "core/base/text.h"
#include "evals/bench/ratios.h"
#include "evals/harness/home.h"
#include <fmt/format.h>
#include <sstream>

namespace stillgreen::bench {

namespace {

void measureShortCommands(benchmark::State& state) {
    const harness::Home home;
    const std::string bare = home.path("bare.db");
    runProgram({"sqlite3", bare, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"});
    const auto twoInserts = [&] {
        for (int count = 0; count < 2; ++count)
            runProgram({"sqlite3", bare, "PRAGMA synchronous = FULL; INSERT INTO t VALUES (1)"});
    };
    const auto hook = [&](std::string_view event, std::string_view tool, std::string_view arguments) {
        return home.launch(
            {"hook"},
            fmt::format(R"({{"session_id":"s","hook_event_name":"{}","tool_name":"{}","tool_input":{{{}}}}})",
                        event, tool, arguments));
    };
    for (int index = 0; index < 20; ++index)
        runToSuccess(hook(
            "PostToolUse", "Read",
            fmt::format(R"("file_path":"{}")", home.write(std::to_string(index), std::string(16'384, 'x')))));
    home.run({"decide", "plan", "x", "--on", "file:0", "--on", "file:1"});
    home.configure("hooks: [{match: '^./deploy', require: [decision:plan]}]");

    const std::vector<std::pair<std::string, harness::Launch>> commands{
        {"hook, before a command, with 20 files read", hook("PreToolUse", "Bash", R"("command":"make")")},
        {"the same, when a rule requires a decision", hook("PreToolUse", "Bash", R"("command":"./deploy")")},
        {"guard -- true, on two files", home.launch({"guard", "plan", "--", "true"})},
        {"run x -- true", home.launch({"run", "x", "--", "true"})}};
    for (const auto& command : commands) {
        const auto seconds = medianSeconds(101, {[&] { runToSuccess(command.second); }, twoInserts});
        record(state, {command.first, seconds[0], "two inserts by the sqlite3 shell", seconds[1]});
    }
}

/// A command and a read are each two runs of the hook. The files are of 16 KiB, in 40 folders.
void measureLongSession(benchmark::State& state) {
    const harness::Home home;
    const auto call = [&](int files, std::string_view tool, const std::string& arguments) {
        return [&home, files, tool, arguments] {
            for (const std::string_view event : {"PreToolUse", "PostToolUse"})
                runToSuccess(home.launch(
                    {"hook"},
                    fmt::format(
                        R"({{"session_id":"{}","hook_event_name":"{}","tool_name":"{}","tool_input":{}}})",
                        files, event, tool, arguments)));
        };
    };
    const auto nameOfFile = [](int files, int index) {
        return fmt::format("{}/src/module-{}/file-{}.py", files, index % 40, index);
    };
    for (const int files : {20, 2000}) {
        for (int index = 0; index < files; ++index)
            home.write(nameOfFile(files, index), std::string(16'384, 'x'));
        call(files, "Bash", fmt::format(R"({{"command":"cat {}/src/*/*.py"}})", files))();
        if (!contains(home.run({"hook", "status", "--json", "--session", std::to_string(files)}).out,
                      fmt::format(R"("files": {},)", files)))
            throw std::runtime_error("the hook did not note every file");
    }
    const auto command = [&](int files) { return call(files, "Bash", R"({"command":"make"})"); };
    const auto edit = [&](int files) {
        return [&, files] {
            const std::string path = home.path(nameOfFile(files, 0));
            call(files, "Read", fmt::format(R"({{"file_path":"{}"}})", path))();
            call(files, "Edit", fmt::format(R"({{"file_path":"{}"}})", path))();
        };
    };
    const auto seconds = medianSeconds(51, {command(2000), command(20), edit(2000), edit(20)});
    record(state, {"hook, around a command, with 2,000 files read", seconds[0], "with 20", seconds[1]});
    record(state,
           {"hook, around a read and an edit, with 2,000 files read", seconds[2], "with 20", seconds[3]});
}

const bool longSessionAdded = add("agents/long-session", measureLongSession);

void measurePython(benchmark::State& state) {
    const harness::Home home;
    for (const int kibibytes : {4, 1024}) {
        home.write("file", std::string(std::size_t{1024} * kibibytes, 'x'));
        const harness::Finished finished =
            home.shell(fmt::format("PYTHONPATH={} python3 -B {} file", harness::sourcePath("app/python"),
                                   harness::sourcePath("evals/bench/guarded_call.py")));
        Ratio ratio{fmt::format("a guarded call from Python, on {} KiB", kibibytes), 0,
                    "its hash and a commit, from Python"};
        Ratio onReader{fmt::format("the same, on a Python reader of {} KiB", kibibytes), 0, "on the file"};
        if (!(std::istringstream(finished.out) >> ratio.ours >> ratio.baseline >> onReader.ours))
            throw std::runtime_error(finished.err);
        onReader.baseline = ratio.ours;
        record(state, std::move(ratio));
        record(state, std::move(onReader));
    }
}

const bool agentsAdded = add("agents/commands", measureShortCommands) && add("agents/python", measurePython);

} // namespace

} // namespace stillgreen::bench
