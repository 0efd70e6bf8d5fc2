// The baseline for `verify`. A program of its own, so that both start with untouched memory,
// and with the allocator that the command has.

#include <simdjson.h>

#ifdef STILLGREEN_MIMALLOC
#include <mimalloc.h>
#endif

int main(int argc, char** argv) {
#ifdef STILLGREEN_MIMALLOC
    mi_option_enable(mi_option_large_os_pages);
#endif
    simdjson::dom::parser parser;
    return argc == 2 && parser.load(argv[1]).error() == simdjson::SUCCESS ? 0 : 2;
}
