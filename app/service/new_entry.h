#pragma once

#include "app/operation/call.h"

namespace stillgreen::service {

/// The entry for config.yaml that a call's `KIND` and each `KEY=VALUE` describe. A key with dots is nested,
/// and a value in brackets is a list.
[[nodiscard]] Result<Json> entryFrom(const Call& call);

/// `--name`, or else the kind.
[[nodiscard]] std::string entryNameFrom(const Call& call);

} // namespace stillgreen::service
