stillgreen_module(USES core-events core-net core-postgres PRIVATE OpenSSL::Crypto PkgConfig::git2)
