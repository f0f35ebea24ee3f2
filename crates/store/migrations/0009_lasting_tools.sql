-- A server's accepted and pending tools outlive its deletion and an edit of its script, so that
-- neither detour lets a rewritten tool pass as a first list.

ALTER TABLE accepted_tools RENAME TO old_accepted_tools;
ALTER TABLE pending_tools RENAME TO old_pending_tools;

CREATE TABLE accepted_tools (
    -- Of a server that may be deleted.
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    -- A username; empty for a first list.
    accepted_by TEXT NOT NULL,
    accepted_at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    -- Its script was edited, so the script's next list replaces it.
    is_superseded BIGINT NOT NULL DEFAULT 0,
    sealed TEXT NOT NULL
);

CREATE TABLE pending_tools (
    id TEXT PRIMARY KEY REFERENCES accepted_tools (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    noticed_at BIGINT NOT NULL,
    sealed TEXT NOT NULL
);

INSERT INTO accepted_tools (id, digest, accepted_by, accepted_at, revision, sealed)
SELECT id, digest, accepted_by, accepted_at, revision, sealed FROM old_accepted_tools;
INSERT INTO pending_tools (id, digest, noticed_at, sealed)
SELECT id, digest, noticed_at, sealed FROM old_pending_tools;

DROP TABLE old_pending_tools;
DROP TABLE old_accepted_tools;
