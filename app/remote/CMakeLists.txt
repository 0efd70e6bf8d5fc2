stillgreen_module(USES core-ledger PRIVATE ZLIB::ZLIB)
