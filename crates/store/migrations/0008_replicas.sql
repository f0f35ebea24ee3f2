-- What the processes on one database share besides records. None of it needs a backup.

-- The latest changes, for processes to follow. Writers take turns, so numbers have no gaps.
CREATE TABLE changes (
    number BIGINT PRIMARY KEY,
    -- Its writer's id and a random part. A database that was rolled back reuses only numbers.
    mark TEXT NOT NULL,
    -- A JSON object; see `Touched` in src/change.rs.
    touched TEXT NOT NULL
);

-- Work that one process does at a time.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX leases_by_expiry ON leases (expires_at);

-- What has been spent of rate limits.
CREATE TABLE allowances (
    name TEXT PRIMARY KEY,
    -- When the whole allowance will be back, in Unix microseconds.
    full_at BIGINT NOT NULL
);

-- Each process that starts while there are no users prints a link of its own.
CREATE TABLE setup_tokens (
    hash TEXT PRIMARY KEY
);
