#pragma once

#include "core/base/text_stream.h"
#include "core/json/reader.h"

#include <functional>

namespace stillgreen::importers {

/// Visits each YAML document that is a map, as the JSON that it stands for. Throws a Refusal.
void forEachYamlDocument(TextStream& stream, const std::function<void(const json::Value&)>& visit);

} // namespace stillgreen::importers
