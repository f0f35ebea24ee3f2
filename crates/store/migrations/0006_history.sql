-- Revisions of records, and the audit trail. Nothing here refers to another table: it outlives them.

CREATE TABLE revisions (
    -- `record_id/revision`.
    id TEXT PRIMARY KEY,
    record_id TEXT NOT NULL,
    revision BIGINT NOT NULL,
    at BIGINT NOT NULL,
    action TEXT NOT NULL,
    restored_from BIGINT,
    -- A JSON object.
    actor TEXT NOT NULL,
    -- The whole record; see `Snapshot` in src/history/snapshot.rs.
    sealed TEXT NOT NULL
);
CREATE INDEX revisions_by_record ON revisions (record_id, revision);

CREATE TABLE deleted_records (
    id TEXT PRIMARY KEY,
    -- Rises with each deletion.
    place BIGINT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    slug TEXT NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    deleted_at BIGINT NOT NULL,
    actor TEXT NOT NULL
);
CREATE INDEX deleted_records_by_age ON deleted_records (deleted_at);

-- It is not sealed, so it never holds a value that may be a credential.
CREATE TABLE audit (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    actor_key TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    subject TEXT NOT NULL,
    subject_key TEXT NOT NULL,
    -- A JSON array.
    changes TEXT NOT NULL
);
CREATE INDEX audit_by_age ON audit (at);
CREATE INDEX audit_by_kind ON audit (kind, id);
