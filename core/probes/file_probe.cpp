#include "core/probes/tree_walk.h"

namespace stillgreen::probes {

ProbeResult probeFile(const Request& request) {
    return walkTree(request);
}

} // namespace stillgreen::probes
