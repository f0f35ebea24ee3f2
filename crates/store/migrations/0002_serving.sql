-- Endpoints, API keys, toolsets and activity.

-- A JSON object, whose absent members have their defaults.
ALTER TABLE slugs ADD COLUMN access TEXT NOT NULL DEFAULT '{}';
ALTER TABLE slugs ADD COLUMN keeps_payloads BIGINT NOT NULL DEFAULT 0;
ALTER TABLE servers ADD COLUMN per_caller BIGINT NOT NULL DEFAULT 0;

CREATE TABLE toolsets (
    id TEXT PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    enabled BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    description TEXT NOT NULL
);

CREATE TABLE toolset_tools (
    toolset_id TEXT NOT NULL REFERENCES toolsets (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    server_id TEXT NOT NULL REFERENCES servers (id),
    tool TEXT NOT NULL,
    name TEXT NOT NULL,
    -- Empty to keep the server's.
    description TEXT NOT NULL,
    PRIMARY KEY (toolset_id, place)
);
CREATE INDEX toolset_tools_by_server ON toolset_tools (server_id, toolset_id);

-- What every kind of record has as an endpoint.
CREATE VIEW endpoints AS
SELECT record_id AS id, kind, slug, access, keeps_payloads,
       COALESCE(servers.name, toolsets.name) AS name,
       COALESCE(servers.name_key, toolsets.name_key) AS name_key,
       COALESCE(servers.enabled, toolsets.enabled) AS enabled
FROM slugs
LEFT JOIN servers ON servers.id = record_id
LEFT JOIN toolsets ON toolsets.id = record_id;

CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    prefix TEXT NOT NULL,
    name TEXT NOT NULL,
    user_id TEXT REFERENCES users (id) ON DELETE CASCADE,
    calls_per_minute BIGINT,
    -- In milliseconds. A rotation starts it anew.
    lifetime BIGINT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    last_used_at BIGINT
);
CREATE INDEX api_keys_by_user ON api_keys (user_id);

-- By record, so that a key never opens whatever takes over a slug.
CREATE TABLE api_key_endpoints (
    key_id TEXT NOT NULL REFERENCES api_keys (id) ON DELETE CASCADE,
    record_id TEXT NOT NULL REFERENCES slugs (record_id) ON DELETE CASCADE,
    PRIMARY KEY (key_id, record_id)
);
CREATE INDEX api_key_endpoints_by_record ON api_key_endpoints (record_id);

-- One row.
CREATE TABLE activity_state (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    -- Calls are numbered from 1 as they are recorded.
    last_id BIGINT NOT NULL,
    -- The calls up to this one are past retention, even while their rows wait to be deleted.
    expired_id BIGINT NOT NULL,
    ended_at BIGINT NOT NULL,
    payload_position BIGINT NOT NULL
);
INSERT INTO activity_state VALUES (1, 0, 0, 0, 0);

-- The calls of one batch that differ only in their timing share a row, so a busy endpoint costs a
-- few rows a second. Absent texts are empty. Nothing refers to a record: activity outlives them.
CREATE TABLE activity (
    -- Its last call's.
    id BIGINT PRIMARY KEY,
    first_id BIGINT NOT NULL,
    -- When its batch ended. It never falls as ids rise.
    ended_at BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    server_id TEXT NOT NULL,
    caller TEXT NOT NULL,
    tool TEXT NOT NULL,
    caller_kind TEXT NOT NULL,
    method TEXT NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,
    -- A JSON array; see `Timing` in src/activity/mod.rs.
    timings TEXT NOT NULL
);
CREATE INDEX activity_by_end ON activity (ended_at, id);
-- With other filters in an index, values that never meet are told apart without reading the table.
CREATE INDEX activity_by_outcome ON activity (outcome, id);
CREATE INDEX activity_by_endpoint ON activity (endpoint, id, outcome);
CREATE INDEX activity_by_server ON activity (server_id, id, outcome, endpoint);
CREATE INDEX activity_by_caller ON activity (caller, id, outcome, endpoint);
CREATE INDEX activity_by_tool ON activity (tool, id, outcome, endpoint, caller);

CREATE TABLE activity_payloads (
    -- The call's, padded with zeros.
    id TEXT PRIMARY KEY,
    -- The bytes of all payloads so far, this one included.
    position BIGINT NOT NULL UNIQUE,
    sealed TEXT NOT NULL
);

CREATE TABLE activity_drops (
    -- The start of an hour.
    at BIGINT PRIMARY KEY,
    calls BIGINT NOT NULL
);

CREATE TABLE server_usage (
    server_id TEXT NOT NULL,
    -- The start of a minute.
    at BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    total_micros BIGINT NOT NULL,
    max_micros BIGINT NOT NULL,
    PRIMARY KEY (server_id, at)
);
CREATE INDEX server_usage_by_time ON server_usage (at);
