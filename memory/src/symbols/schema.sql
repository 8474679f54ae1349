-- The symbol graph. A `key` is a hash of a name.

-- `is_whole` says that every source file has been read, so that a name with no definition is gone.
CREATE TABLE checkouts (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, is_whole INTEGER NOT NULL);

-- `held` lists the names that a file defined before it stopped parsing. It is null if it parses.
CREATE TABLE source_files (
    id INTEGER PRIMARY KEY,
    checkout INTEGER NOT NULL,
    path TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    held TEXT,
    UNIQUE (checkout, path)
);

-- `id` is the file's, shifted, plus a place in the file. Place 0 is the file itself. `uses` are
-- resolved on read, so a change to one file touches no other.
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    checkout INTEGER NOT NULL,
    key INTEGER NOT NULL,
    name TEXT NOT NULL,
    owner TEXT,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    is_test INTEGER NOT NULL,
    uses TEXT NOT NULL
);
CREATE INDEX symbols_by_key ON symbols (checkout, key, is_test);

-- From a name to the symbols that use it, and to the files that may define it unseen. FTS5 is here
-- as an inverted index, which unlike a B-tree is cheap to fill in random order.
CREATE VIRTUAL TABLE symbol_terms USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- Where a name that some fact mentions was last defined.
CREATE TABLE lost_symbols (
    checkout INTEGER NOT NULL,
    key INTEGER NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (checkout, key)
) WITHOUT ROWID;

-- The names and the file names in each current version of a fact, whether or not any code has them.
CREATE TABLE fact_names (key INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (key, seq)) WITHOUT ROWID;
CREATE INDEX fact_names_by_seq ON fact_names (seq);
CREATE TRIGGER untie AFTER DELETE ON versions BEGIN DELETE FROM fact_names WHERE seq = old.seq; END;
