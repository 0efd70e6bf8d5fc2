#pragma once

#include <functional>
#include <string>

namespace stillgreen::ui {

/// Where a page's links lead. The window provides them, so that no page knows another.
struct Destinations {
    std::function<void(const std::string& id)> record;
    std::function<void(const std::string& label)> decision;
};

} // namespace stillgreen::ui
