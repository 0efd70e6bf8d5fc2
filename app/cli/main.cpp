#include "app/cli/dispatch.h"

#ifdef STILLGREEN_MIMALLOC
#include <mimalloc.h>
#endif

int main(int argc, char** argv) {
#ifdef STILLGREEN_MIMALLOC
    mi_option_enable(mi_option_large_os_pages);
#endif
    return stillgreen::cli::dispatch({argv + 1, argv + argc});
}
