-- Everything here is made from memory.db. A new layout gets a new file name, never a migration.

-- How far each table of memory.db has been followed. `mark` identifies the row at `seq`, so that a
-- restored or replaced memory.db is noticed.
CREATE TABLE progress (source TEXT PRIMARY KEY, seq INTEGER NOT NULL, mark TEXT NOT NULL) WITHOUT ROWID;

-- One row for each put that is not erased. `seq` is the event's.
CREATE TABLE versions (
    seq INTEGER PRIMARY KEY,
    space INTEGER NOT NULL,
    scope TEXT NOT NULL,
    fact TEXT NOT NULL,
    event TEXT NOT NULL,
    author TEXT NOT NULL,
    standing TEXT NOT NULL,
    status TEXT NOT NULL,
    gist INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    at INTEGER NOT NULL,
    affirmed_at INTEGER NOT NULL,
    used_at INTEGER NOT NULL,
    repeats INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    expires_at INTEGER,
    folder TEXT,
    branch TEXT,
    conflicts TEXT,
    may_go_stale INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX versions_by_fact ON versions (fact);
CREATE INDEX versions_by_event ON versions (event);
CREATE INDEX versions_by_gist ON versions (gist);
CREATE INDEX versions_by_rank ON versions (space, status, rank, seq, expires_at) WHERE standing = 'current';
CREATE INDEX versions_by_time ON versions (at, seq, space, gist, status, expires_at) WHERE standing = 'current';
CREATE INDEX versions_by_folder ON versions (folder) WHERE folder NOT NULL;
CREATE INDEX versions_by_branch ON versions (branch) WHERE branch NOT NULL;
CREATE INDEX contested_versions ON versions (space, fact, conflicts) WHERE conflicts NOT NULL;
CREATE INDEX perishable_versions ON versions (space, expires_at, status) WHERE expires_at NOT NULL AND standing = 'current';

-- How many of a space's facts can be searched and never expire. To count them would slow each briefing.
CREATE TABLE tallies (space INTEGER PRIMARY KEY, lasting INTEGER NOT NULL);

-- Each event that an event of `by_fact` names in `replaces`.
CREATE TABLE replaced (
    event TEXT NOT NULL,
    space INTEGER NOT NULL,
    by_fact TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (event, space, by_fact, at)
) WITHOUT ROWID;
CREATE INDEX replaced_by_fact ON replaced (by_fact);

-- Copies of memory.db's rows; see spares.rs.
CREATE TABLE spare_events (seq INTEGER PRIMARY KEY, space, id, fact, header, body, author, received_at, chain);
CREATE TABLE spare_projects (id UNIQUE, name, spaces, aliases);

-- The telling words of the error that a turn met.
CREATE TABLE errors (seq INTEGER PRIMARY KEY, space INTEGER NOT NULL, words TEXT NOT NULL);
CREATE INDEX errors_by_space ON errors (space, seq, words);

-- Small records that every search reads all of, packed; see shelf.rs.
CREATE TABLE shelves (shelf TEXT NOT NULL, block INTEGER NOT NULL, records BLOB NOT NULL, UNIQUE (shelf, block));

-- Each text that search can find: a current version of a fact, or a turn.
CREATE TABLE passages (
    corpus TEXT NOT NULL,
    seq INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    is_embedded INTEGER NOT NULL, -- by the current encoder
    PRIMARY KEY (corpus, seq)
) WITHOUT ROWID;
CREATE INDEX passages_by_hash ON passages (hash);
CREATE INDEX unembedded_passages ON passages (corpus, seq, hash) WHERE NOT is_embedded;

CREATE TABLE encoders (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    centre BLOB NOT NULL,
    is_multilingual INTEGER NOT NULL,
    is_current INTEGER NOT NULL
);

-- A vector lasts as long as some passage has its hash.
CREATE TABLE vectors (hash INTEGER NOT NULL, encoder INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (hash, encoder));

-- These keep their own copy of the text: only then can FTS5 remove every trace of a row.
CREATE VIRTUAL TABLE fact_words USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE turn_words USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO fact_words (fact_words, rank) VALUES ('secure-delete', 1);
-- Facts come one to a commit, and each new one looks up dozens of words in every segment.
INSERT INTO fact_words (fact_words, rank) VALUES ('automerge', 2);
INSERT INTO turn_words (turn_words, rank) VALUES ('secure-delete', 1);
