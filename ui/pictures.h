#pragma once

#include "core/base/result.h"

#include <QImage>

#include <string>

namespace stillgreen::ui {

/// Replaces the file with a PNG, whole or not at all.
[[nodiscard]] Result<void> savePicture(const QImage& picture, const std::string& path);

} // namespace stillgreen::ui
