stillgreen_module(USES core-time nlohmann_json::nlohmann_json PRIVATE simdjson::simdjson)
