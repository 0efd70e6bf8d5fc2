// The baseline for `verify`. A program of its own, so that both start with untouched memory.

#include <simdjson.h>

int main(int argc, char** argv) {
    simdjson::dom::parser parser;
    return argc == 2 && parser.load(argv[1]).error() == simdjson::SUCCESS ? 0 : 2;
}
