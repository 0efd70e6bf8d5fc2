#include "core/probes/trust.h"

#include "core/base/files.h"
#include "core/base/secrets.h"
#include "core/events/probe_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::probes {
namespace {

constexpr std::string_view keyName = "signing.key";

std::string signedText(const Observation& observation) {
    return observation.id + '\n' + signedTextOf(observation);
}

} // namespace

Signer Signer::ephemeral() {
    static const std::string key = randomHex(24);
    Signer signer;
    signer.key_ = key;
    return signer;
}

std::string Signer::keyFile() {
    return fmt::format("{}/{}", configurationFolder(), keyName);
}

Result<std::string> Signer::sign(std::string_view text) const {
    return signatureOf(text, key_.empty() ? TRY(keptSecret(keyName)) : key_);
}

Result<Observation> Signer::endorsed(Observation observation) const {
    if (!trusts(observation))
        observation.signatures.push_back(TRY(sign(signedText(observation))));
    return observation;
}

bool Signer::trusts(const Observation& observation) const {
    // Without a key file nothing is trusted. Return here, because `sign` would create one.
    if (key_.empty() && stampOf(keyFile()).empty())
        return false;
    const Result<std::string> ours = sign(signedText(observation));
    return ours && std::ranges::any_of(observation.signatures,
                                       [&](const std::string& each) { return isSameSecret(each, *ours); });
}

std::string signedTextOf(const Observation& observation) {
    return json::compact(Json::array(
        {toJson(observation.definition), toJson(observation.observedAt), observation.fingerprint}));
}

} // namespace stillgreen::probes
