stillgreen_module(USES core-base PRIVATE date::date-tz PkgConfig::ical)
