stillgreen_module(USES core-json core-process PRIVATE CURL::libcurl)
