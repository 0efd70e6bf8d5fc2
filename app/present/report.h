#pragma once

#include "app/present/page.h"
#include "core/json/writer.h"

#include <functional>

namespace stillgreen {

/// A result in each of its forms, for people and for programs. Only the one asked for is built. It
/// refers to the result, which must outlive it.
struct Report {
    std::function<Page()> page;
    std::function<Json()> json;
    /// These two are only for reports that have such a form.
    std::function<std::string()> csv;
    std::function<std::string()> dot;
};

} // namespace stillgreen
