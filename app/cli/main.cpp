#include "app/cli/dispatch.h"

int main(int argc, char** argv) {
    return stillgreen::cli::dispatch({argv + 1, argv + argc});
}
