#include "tests/support/coding_agent.h"
#include "tests/support/properties.h"

#include <set>

namespace stillgreen {
namespace {

/// Takes random steps as an agent, its subagent and a colleague, beside a plain account of who knows what.
class HookStory {
public:
    HookStory() {
        for (const char* file : files)
            write(file);
    }

    void step() {
        const std::string file = files.at(static_cast<std::size_t>(anyInt(0, 2)));
        if (isOneOf(agent_.name, "claude codex") && oneIn(4))
            agent_.subagent = agent_.subagent.empty() ? "child" : "";
        switch (anyInt(0, 7)) {
        case 0:
        case 1: return read(file);
        case 2:
        case 3: return changeOutside(file);
        case 4:
            return require(agent_.run("git status; ls | grep -c a").empty(),
                           "looking is never blocked" + log_);
        default: return act(file);
        }
    }

private:
    enum class Knowledge { Current, ChangedByParent, ChangedOutside };

    static constexpr std::array files{"rates.py", "app/(shop)/it's a $page.tsx", "docs/[id].md"};

    void note(const std::string& what) {
        log_ += fmt::format("\n{} {}: {}", agent_.name, agent_.subagent, what);
    }
    std::string nextText() { return fmt::format("version{}", ++versions_); }
    void write(const std::string& file) { agent_.box.write(file, nextText() + '\n'); }

    void read(const std::string& file) {
        note("read " + file);
        require((oneIn(2) ? agent_.read(file) : agent_.run("cat " + shellWord(file))).empty(),
                "reading is never blocked" + log_);
        if (agent_.box.has(file))
            known_[agent_.subagent][file] = Knowledge::Current;
        else
            known_[agent_.subagent].erase(file);
    }

    void changeOutside(const std::string& file) {
        note("a colleague changes " + file);
        if (oneIn(5))
            agent_.box.shell("rm -f " + shellWord(file));
        else
            write(file);
        for (auto& [reader, knowledge] : known_)
            if (knowledge.contains(file))
                knowledge[file] = Knowledge::ChangedOutside;
    }

    /// Changes `file` in one of an agent's ways, unless that is blocked.
    std::string attempt(int way, const std::string& file) {
        const std::string text = nextText();
        const std::string script = fmt::format("echo {} > {}", text, shellWord(file));
        if (way == 0)
            return agent_.use(agent_.shell("make"), script);
        return way == 1 ? agent_.edit(file, text)
                        : agent_.use(agent_.shell("echo x > " + shellWord(file)), script);
    }

    void act(const std::string& file) {
        const int way = anyInt(0, 2);
        note(fmt::format("change {} in way {}", file, way));
        auto& own = known_[agent_.subagent];
        std::set<std::string> expected;
        for (const auto& [name, knowledge] : own)
            if (knowledge == Knowledge::ChangedOutside ||
                (knowledge == Knowledge::ChangedByParent && name == file && way > 0))
                expected.insert(name);
        const std::string message = attempt(way, file);
        for (const char* name : files)
            require(contains(message, agent_.box.path(name)) == expected.contains(name),
                    "a block names just the files that others have changed" + log_ + '\n' + message);
        require(message.empty() == expected.empty(), "only such a change blocks" + log_ + '\n' + message);
        if (!message.empty()) {
            obey(message);
            require(attempt(way, file).empty(), "doing what the message says clears the block" + log_);
        }
        for (const std::string& name : expected)
            if (contains(message, agent_.box.path(name) + " is gone"))
                own.erase(name);
            else
                own[name] = Knowledge::Current;
        if (way > 0)
            own[file] = Knowledge::Current;
        if (auto& child = known_["child"];
            agent_.subagent.empty() && child.contains(file) && child[file] == Knowledge::Current)
            child[file] = Knowledge::ChangedByParent;
    }

    /// Reads the files that the message lists, or runs the command that it offers.
    void obey(const std::string& message) {
        const bool usesCommand = oneIn(2);
        for (const std::string_view line : split(message, "\n")) {
            std::string said;
            if (usesCommand && contains(line, ": cat "))
                said = agent_.run(std::string(line.substr(line.find(": cat ") + 2)));
            for (const char* file : files)
                if (!usesCommand && line == "  - " + agent_.box.path(file) + " has changed")
                    said += agent_.read(file);
            require(said.empty(), "the way out is not blocked" + log_);
        }
    }

    CodingAgent agent_{anyOf({"claude", "codex", "gemini", "copilot"})};
    std::map<std::string, std::map<std::string, Knowledge>> known_;
    int versions_ = 0;
    std::string log_;
};

TEST(HookProperty, OnlyOutsideChangesBlockTheyAlwaysDoAndTheMessageLeadsOut) {
    checkProperty(16, [] {
        HookStory story;
        for (int steps = anyInt(10, 30); steps > 0; --steps)
            story.step();
    });
}

} // namespace
} // namespace stillgreen
