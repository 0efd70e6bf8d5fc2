#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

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

std::string Sandbox::ask(Arguments arguments, const Arguments& pointers) const {
    arguments.insert(arguments.begin(), "--json");
    const Finished finished = run(std::move(arguments));
    try {
        return pick(finished.out, pointers);
    } catch (const nlohmann::json::exception& error) {
        return error.what() + ("\n" + finished.out + finished.err);
    }
}

std::string Sandbox::must(Arguments arguments) const {
    const Finished finished = run(std::move(arguments));
    if (finished.status != 0)
        throw std::runtime_error(finished.out + finished.err);
    return finished.out;
}

std::string pick(const std::string& json, const std::vector<std::string>& pointers) {
    const auto document = nlohmann::json::parse(json);
    std::string text;
    for (const std::string& pointer : pointers)
        collect(document, pointer, text);
    return text;
}

} // namespace stillgreen
