#pragma once

#include "core/base/lazy_library.h"

#include <curl/curl.h>

#define LIBCURL(function) LAZY("libcurl.so.4", function)
