#pragma once

#include "core/base/names.h"

namespace stillgreen {

/// What a token or a proxy's user may do. Each role may do all that the roles before it may.
enum class Role { Viewer, Operator, Editor, Admin };

constexpr auto namesOf(Role /*tag*/) {
    return nameList("viewer", "operator", "editor", "admin");
}

} // namespace stillgreen
