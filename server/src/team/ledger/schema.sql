-- Format 1 of the ledger, in SQL that SQLite and PostgreSQL share. Times are milliseconds since 1970.

-- The end of each space's events and of each audit trail. Its row is the lock that numbers them.
CREATE TABLE chains (name TEXT PRIMARY KEY, seq BIGINT NOT NULL, chain TEXT NOT NULL);

CREATE TABLE workspaces (name TEXT PRIMARY KEY, rules TEXT NOT NULL);

-- A name is unique only in its workspace, so that no workspace learns another's.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    workspace TEXT NOT NULL,
    founder TEXT,
    origin TEXT,
    UNIQUE (workspace, name)
);

CREATE TABLE keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    person TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

-- The keys that each browser has signed in with, by a hash of its cookie.
CREATE TABLE logins (
    hash TEXT NOT NULL,
    key_id TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (hash, key_id)
);

CREATE TABLE events (
    space TEXT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,
    fact TEXT NOT NULL,
    effect TEXT NOT NULL,
    header TEXT NOT NULL,
    body TEXT,
    author TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    chain TEXT NOT NULL,
    PRIMARY KEY (space, seq)
);
CREATE INDEX events_by_fact ON events (fact);

CREATE TABLE audit (
    trail TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    key_id TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    chain TEXT NOT NULL,
    PRIMARY KEY (trail, seq)
);
