-- Changed tools, health checks, and the stamps by which consoles follow status.

-- The list that a server's tools are compared with.
CREATE TABLE accepted_tools (
    id TEXT PRIMARY KEY REFERENCES servers (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    -- A username; empty for a first list.
    accepted_by TEXT NOT NULL,
    accepted_at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    sealed TEXT NOT NULL
);

-- The latest list, while it differs from the accepted one. Unlike server_tools it outlives an edit,
-- so that no edit releases a tool that is held back.
CREATE TABLE pending_tools (
    id TEXT PRIMARY KEY REFERENCES servers (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    noticed_at BIGINT NOT NULL,
    sealed TEXT NOT NULL
);

ALTER TABLE server_tools ADD COLUMN digest TEXT NOT NULL DEFAULT '';
ALTER TABLE toolsets ADD COLUMN holds_changes BIGINT NOT NULL DEFAULT 0;

-- Whether it has a row in pending_tools that counts.
ALTER TABLE servers ADD COLUMN tools_changed BIGINT NOT NULL DEFAULT 0;
CREATE INDEX servers_with_changed_tools ON servers (name_key) WHERE tools_changed = 1;

-- Both are null while health checks are off.
ALTER TABLE servers ADD COLUMN check_seconds BIGINT;
ALTER TABLE servers ADD COLUMN check_due_at BIGINT;
CREATE INDEX servers_by_due_check ON servers (enabled, check_due_at) WHERE check_due_at IS NOT NULL;

-- The last check. It is sealed since a failure quotes the server.
CREATE TABLE health_checks (
    id TEXT PRIMARY KEY REFERENCES servers (id) ON DELETE CASCADE,
    sealed TEXT NOT NULL
);

-- One row. It counts changes of status, and each server holds the count at its latest.
CREATE TABLE status_clock (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    stamp BIGINT NOT NULL
);
INSERT INTO status_clock VALUES (1, 0);
ALTER TABLE servers ADD COLUMN status_stamp BIGINT NOT NULL DEFAULT 0;
CREATE INDEX servers_by_status_stamp ON servers (status_stamp) WHERE status_stamp > 0;
