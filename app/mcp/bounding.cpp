#include "app/mcp/bounding.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::mcp {
namespace {

constexpr std::size_t maxItems = 100;
constexpr std::size_t longestText = 16'384;
constexpr std::size_t longestResult = 200'000;

class Bounder {
public:
    Json omitted = Json::object();

    void bound(Json& value, const std::string& pointer) {
        if (value.is_object()) {
            for (const auto& [key, member] : value.items()) {
                bytes_ += key.size() + 8;
                bound(member, fmt::format("{}/{}", pointer, key));
            }
        } else if (value.is_array()) {
            // One item is always kept, so that a list that had some is never taken for empty.
            std::size_t kept = 0;
            for (; kept < std::min(value.size(), maxItems) && (kept == 0 || bytes_ < longestResult); ++kept)
                bound(value[kept], fmt::format("{}/{}", pointer, kept));
            if (kept < value.size())
                omitted[pointer] = omitted.value(pointer, std::size_t{0}) + value.size() - kept;
            value.erase(value.begin() + static_cast<std::ptrdiff_t>(kept), value.end());
        } else if (auto* text = value.get_ptr<std::string*>()) {
            if (text->size() > longestText)
                omitted[pointer] = text->size() - longestText;
            *text = shortened(*text, longestText);
            bytes_ += text->size();
        }
    }

private:
    std::size_t bytes_ = 0;
};

} // namespace

Json bounded(Json result) {
    Bounder bounder;
    bounder.omitted = result.value("omitted", Json::object());
    bounder.bound(result, "");
    if (!bounder.omitted.empty())
        result["omitted"] = std::move(bounder.omitted);
    return result;
}

} // namespace stillgreen::mcp
