#pragma once

#include "app/config/ping_key.h"
#include "app/http/secret_files.h"
#include "app/service/configuration.h"
#include "core/ledger/ledger.h"

#include <mutex>

namespace stillgreen::web {

/// A key with which jobs may report.
struct ReportingKey {
    PingKey key;
    std::vector<std::string> lanes{"*"};
    std::vector<std::string> tags;

    bool isForAllLanes() const;
    /// Whether the key may report for `lane`, going by the id as given or by the lane's current tags.
    [[nodiscard]] Result<bool> covers(const std::string& lane, const Ledger& ledger, Instant now) const;
};

/// The keys that a server accepts: the ping key, its former versions, and the `keys` of config.yaml. Any
/// thread may use it.
class Keyring {
public:
    using Keys = std::shared_ptr<const std::vector<ReportingKey>>;

    explicit Keyring(SecretFiles& files) : files_(files) {}

    /// Takes up any change in the configuration or in the keys' files. It is cheap if there is none.
    void refresh(const std::shared_ptr<const service::Configuration>& configuration);
    /// All the keys, expired ones too. The pointer stays the same until they change.
    Keys keys() const;
    /// The key that equals `offered`. Null if there is none, or it has expired.
    std::shared_ptr<const ReportingKey> find(std::string_view offered) const;

private:
    SecretFiles& files_;
    mutable std::mutex mutex_;
    std::vector<std::string> texts_; ///< The secrets that `keys_` was built from.
    std::shared_ptr<const service::Configuration> configuration_;
    Keys keys_ = std::make_shared<std::vector<ReportingKey>>();
};

} // namespace stillgreen::web
