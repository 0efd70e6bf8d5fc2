#pragma once

#include "app/present/subject.h"

#include <functional>

namespace stillgreen::ui {

/// A callback that navigates to the subject of a link. The window provides it, so that no page depends on
/// another.
using Lead = std::function<void(const Subject&)>;

} // namespace stillgreen::ui
