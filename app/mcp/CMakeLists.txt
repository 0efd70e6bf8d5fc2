stillgreen_module(mcp SOURCES bounding.cpp server.cpp USES workspace)
