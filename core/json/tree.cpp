#include "core/json/tree.h"

#include <nlohmann/json.hpp>

namespace stillgreen::json {

std::string canonical(const Value& value) {
    return nlohmann::json::parse(value.json()).dump();
}

std::string canonical(const Json& value) {
    return nlohmann::json::parse(compact(value)).dump();
}

std::optional<std::string> canonicalAt(const Value& root, std::string_view pointer) {
    try {
        return nlohmann::json::parse(root.json())
            .at(nlohmann::json::json_pointer(std::string(pointer)))
            .dump();
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

bool isPointer(const std::string& text) {
    try {
        return !nlohmann::json::json_pointer(text).empty();
    } catch (const nlohmann::json::exception&) {
        return false;
    }
}

} // namespace stillgreen::json
