#include "core/base/version.h"

namespace stillgreen {

std::string_view version() {
    return STILLGREEN_VERSION;
}

} // namespace stillgreen
