#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <thread>

namespace stillgreen {
namespace {

void collect(const nlohmann::json& document, const std::string& pointer, std::string& text) {
    if (const std::size_t star = pointer.find("/*"); star != std::string::npos) {
        for (const auto& item : document.at(nlohmann::json::json_pointer(pointer.substr(0, star))))
            collect(item, pointer.substr(star + 2), text);
        return;
    }
    const auto& value = document.at(nlohmann::json::json_pointer(pointer));
    text += (text.empty() ? "" : " ") + (value.is_string() ? value.get<std::string>() : value.dump());
}

} // namespace

harness::Launch Sandbox::launch(Arguments arguments, std::string input) const {
    arguments.insert(arguments.begin(), harness::programPath("stillgreen"));
    return {std::move(arguments),
            std::move(input),
            {{"HOME", path()},
             {"TMPDIR", path()},
             {"TZ", "UTC"},
             {"PATH", harness::programPath("") + ":/usr/bin:/bin"}},
            path()};
}

Finished Sandbox::run(Arguments arguments, std::string input) const {
    return harness::runProcess(launch(std::move(arguments), std::move(input)));
}

std::string Sandbox::ask(Arguments arguments, const Arguments& pointers) const {
    arguments.insert(arguments.begin(), "--json");
    const Finished finished = run(std::move(arguments));
    try {
        return pick(finished.out, pointers);
    } catch (const nlohmann::json::exception& error) {
        return error.what() + ("\n" + finished.out + finished.err);
    }
}

Finished Sandbox::shell(const std::string& script) const {
    harness::Launch shell = launch({});
    shell.arguments = {"/bin/sh", "-c", script};
    return harness::runProcess(std::move(shell));
}

std::string Sandbox::read(std::string_view name) const {
    return orRefuse(readBytes(path(name)));
}

bool Sandbox::has(std::string_view name) const {
    return std::filesystem::exists(path(name));
}

std::string pick(const std::string& json, const std::vector<std::string>& pointers) {
    const auto document = nlohmann::json::parse(json);
    std::string text;
    for (const std::string& pointer : pointers)
        collect(document, pointer, text);
    return text;
}

bool eventually(const std::function<bool()>& condition) {
    for (int attempt = 0; attempt < 3000 && !condition(); ++attempt)
        std::this_thread::sleep_for(10ms);
    return condition();
}

} // namespace stillgreen
