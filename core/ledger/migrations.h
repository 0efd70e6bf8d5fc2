#pragma once

#include <array>

namespace stillgreen {

/// The statements that lead from one format version to the next, in each engine.
struct Migration {
    const char* sqlite;
    const char* postgres;
};

/// Migration N leads from format version N to N + 1, and a new ledger is made by running them all. They run
/// inside the first write. Never edit a released migration: add another.
///
/// Times are Unix milliseconds. `runs` and `run_lanes` are derived from the events of kind 'run', and `needs`
/// from the settings. In PostgreSQL, names chosen by users are `bytea`, since `text` cannot hold a zero byte.
inline constexpr std::array migrations{
    Migration{R"(
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    body     TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, subject, at) WHERE kind != 'run';

CREATE TABLE runs (
    lane      TEXT NOT NULL,
    outcome   INTEGER NOT NULL, -- 0 failed, 1 preserved_local, 2 success, 3 skipped, 4 open
    ended     INTEGER NOT NULL, -- the year 10000 while open
    reports   TEXT NOT NULL,    -- the sequences of its events, with spaces between
    anchor    INTEGER NOT NULL,
    scheduled INTEGER,
    id        TEXT NOT NULL,
    PRIMARY KEY (lane, outcome, ended, reports)
) WITHOUT ROWID;
CREATE INDEX runs_by_id ON runs (lane, id) WHERE id != '';

CREATE TABLE run_lanes (
    lane    TEXT PRIMARY KEY,
    longest INTEGER NOT NULL -- of its finished runs, to bound the search for those open at an instant
) WITHOUT ROWID;
)",
              R"(
CREATE TABLE events (
    sequence bigint PRIMARY KEY,
    kind     text COLLATE "C" NOT NULL,
    subject  bytea NOT NULL,
    at       bigint NOT NULL,
    body     text NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, subject, at) WHERE kind <> 'run';
CREATE TABLE runs (
    lane      bytea NOT NULL,
    outcome   bigint NOT NULL,
    ended     bigint NOT NULL,
    reports   text NOT NULL,
    anchor    bigint NOT NULL,
    scheduled bigint,
    id        bytea NOT NULL
);
CREATE INDEX runs_by_end ON runs (lane, outcome, ended);
CREATE INDEX runs_by_id ON runs (lane, id) WHERE id <> '';
CREATE TABLE run_lanes (lane bytea PRIMARY KEY, longest bigint NOT NULL);
)"},
    Migration{R"(
ALTER TABLE events ADD COLUMN id TEXT;
CREATE INDEX events_by_id ON events (id) WHERE id IS NOT NULL;
CREATE INDEX events_in_order ON events (kind) WHERE kind != 'run';
)",
              R"(
ALTER TABLE events ADD COLUMN id bytea NOT NULL DEFAULT '';
CREATE INDEX events_by_id ON events (id) WHERE id <> '';
CREATE INDEX events_in_order ON events (kind, sequence) WHERE kind <> 'run';
)"},
    // A body may hold \u0000, which PostgreSQL's JSON refuses.
    Migration{R"(
ALTER TABLE runs ADD COLUMN host TEXT NOT NULL DEFAULT '';
UPDATE runs SET host = coalesce((SELECT json_extract(body, '$.host') FROM events
                                 WHERE sequence = CAST(reports AS INTEGER) AND json_valid(body)), '');
CREATE INDEX runs_by_host ON runs (lane, host, outcome, ended) WHERE host != '';
CREATE TABLE needs (needed TEXT NOT NULL, lane TEXT NOT NULL, PRIMARY KEY (needed, lane)) WITHOUT ROWID;
)",
              R"(
ALTER TABLE runs ADD COLUMN host bytea NOT NULL DEFAULT '';
UPDATE runs SET host = convert_to(coalesce(replace(body, '\u0000', '\u0001')::json ->> 'host', ''), 'UTF8')
    FROM events WHERE sequence = split_part(reports, ' ', 1)::bigint AND body LIKE '%"host":%';
CREATE INDEX runs_by_host ON runs (lane, host, outcome, ended) WHERE host <> '';
CREATE TABLE needs (needed bytea NOT NULL, lane bytea NOT NULL, PRIMARY KEY (needed, lane));
)"},
    // Unlike an event, a lease is updated in place. Its holder is empty once it has been released.
    // Dashboards are filed under their names from here on.
    Migration{R"(
CREATE TABLE leases (
    name    TEXT PRIMARY KEY,
    holder  TEXT NOT NULL,
    taken   INTEGER NOT NULL,
    renewed INTEGER NOT NULL
) WITHOUT ROWID;
UPDATE events SET subject = coalesce(json_extract(body, '$.name'), '')
    WHERE kind != 'run' AND kind = 'dashboard' AND json_valid(body);
)",
              R"(
CREATE TABLE leases (name bytea PRIMARY KEY, holder bytea NOT NULL, taken bigint NOT NULL, renewed bigint NOT NULL);
UPDATE events SET subject = convert_to(coalesce(replace(body, '\u0000', '\u0001')::json ->> 'name', ''), 'UTF8')
    WHERE kind <> 'run' AND kind = 'dashboard';
)"},
};

/// docs/ledger.md gives the format.
inline constexpr int ledgerFormatVersion = migrations.size();
inline constexpr int firstFormatWithLeases = 4;

} // namespace stillgreen
