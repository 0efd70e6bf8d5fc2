stillgreen_module(USES core-json core-process LOADS CURL::libcurl)
