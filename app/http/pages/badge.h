#pragma once

#include "app/present/page.h"

namespace stillgreen::web {

[[nodiscard]] std::string badgeSvg(std::string_view label, const Piece& word);

} // namespace stillgreen::web
