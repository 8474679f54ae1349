-- Format 1 of memory.db. Times are milliseconds since 1970.

CREATE TABLE projects (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- The ways to recognise a project. `born` is when a root's git folder was made.
CREATE TABLE aliases (
    kind TEXT NOT NULL, -- link, name, origin, root or import
    key TEXT NOT NULL,
    project INTEGER NOT NULL,
    born INTEGER,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

CREATE TABLE pauses (project INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER);

-- The global space has no project. `chain` is that of the last event, so a dropped tail shows.
CREATE TABLE spaces (id INTEGER PRIMARY KEY, project INTEGER, scope TEXT NOT NULL, chain BLOB);
INSERT INTO spaces (scope) VALUES ('global');

CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    space INTEGER NOT NULL,
    id TEXT NOT NULL,
    fact TEXT NOT NULL,
    header TEXT NOT NULL,
    body TEXT,
    author TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    chain BLOB NOT NULL,
    UNIQUE (fact, space, id)
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    name TEXT NOT NULL, -- the agent's own id
    space INTEGER NOT NULL,
    folder TEXT NOT NULL,
    transcript TEXT NOT NULL DEFAULT '',
    cursor TEXT NOT NULL DEFAULT '',
    seen TEXT NOT NULL DEFAULT '', -- what it was told, as JSON
    hints INTEGER NOT NULL DEFAULT 0, -- how often it was asked to save a fact
    edited_after INTEGER NOT NULL DEFAULT 0, -- the last turn before it last changed a file
    secrets TEXT, -- short hashes that find its secrets when they are repeated, as JSON
    trial TEXT, -- how far it was checked for the wording of saves, as JSON
    sent INTEGER NOT NULL DEFAULT 0, -- the last turn that a model was shown
    bad_answers INTEGER NOT NULL DEFAULT 0, -- to the turns after it
    failed_at INTEGER NOT NULL DEFAULT 0, -- when a call for it last failed
    checkout TEXT NOT NULL DEFAULT '',
    root TEXT NOT NULL DEFAULT '', -- the main checkout
    branch TEXT,
    active_at INTEGER NOT NULL DEFAULT 0, -- the time of its last record
    forked_after INTEGER, -- the last turn of another session that it began with
    request TEXT, -- the start of a prompt that is not captured yet
    vetting TEXT, -- which of its agent's last sentences came from tool output, as JSON
    is_forgotten INTEGER NOT NULL DEFAULT 0, -- nothing more of it is kept
    UNIQUE (agent, name)
);
CREATE INDEX sessions_by_checkout ON sessions (checkout, active_at) WHERE active_at > 0;

CREATE TABLE turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    role TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    error TEXT, -- of a failed command
    page INTEGER -- of a document
);
CREATE INDEX turns_by_session ON turns (session);

-- Prompts that the agent worked on, and that the judge has yet to read.
CREATE TABLE unjudged (turn INTEGER PRIMARY KEY);

CREATE TABLE touches (
    id TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    path TEXT NOT NULL,
    at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX touches_by_session ON touches (session, at);
CREATE INDEX touches_by_path ON touches (path, at);

-- The edits that agents began in the last minutes, which their transcripts may not show yet.
CREATE TABLE claims (
    root TEXT NOT NULL,
    path TEXT NOT NULL,
    session INTEGER NOT NULL,
    checkout TEXT NOT NULL,
    at INTEGER NOT NULL,
    request TEXT, -- the session's, at that time
    told TEXT NOT NULL, -- the other sessions that it was warned of, as JSON
    PRIMARY KEY (root, path, session)
) WITHOUT ROWID;

-- Each session's to-do list, in order.
CREATE TABLE todos (
    session INTEGER NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    UNIQUE (session, key)
);

-- Where each fact was said: a range of bytes in a turn.
CREATE TABLE sightings (
    fact TEXT NOT NULL,
    turn INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    PRIMARY KEY (fact, turn)
) WITHOUT ROWID;
CREATE INDEX sightings_by_turn ON sightings (turn);

-- Agents' saves that no hook has checked. An open one may be checked by any session of its agent.
CREATE TABLE unchecked (
    fact TEXT PRIMARY KEY,
    space INTEGER NOT NULL,
    event TEXT NOT NULL,
    agent TEXT NOT NULL,
    session TEXT,
    is_open INTEGER NOT NULL,
    is_held INTEGER NOT NULL,
    is_suspect INTEGER NOT NULL, -- it repeats a quarantined fact
    target TEXT, -- the fact that it is meant to replace, or its own id for a deletion
    at INTEGER NOT NULL
) WITHOUT ROWID;

-- Agents' saves that were folded into the person's own wording, so that their ids still work.
CREATE TABLE merges (fact TEXT PRIMARY KEY, survivor TEXT NOT NULL) WITHOUT ROWID;

-- On how many days a search found each fact. A change gets a new `seq`, for the index to follow.
CREATE TABLE uses (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    fact TEXT NOT NULL UNIQUE,
    space INTEGER NOT NULL,
    count INTEGER NOT NULL,
    at INTEGER NOT NULL
);

-- Hashes of a checkout, a fact, and a file or script that it names and the checkout once had.
CREATE TABLE anchors (key INTEGER PRIMARY KEY);

-- The gists and essences of erased wordings, so that older transcripts do not bring them back.
CREATE TABLE forgotten (
    gist INTEGER NOT NULL,
    space INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (gist, space)
) WITHOUT ROWID;

-- Turns whose text changed, for the index to follow.
CREATE TABLE scrubs (seq INTEGER PRIMARY KEY, turn INTEGER NOT NULL);

-- What applications keep through the memory tool. `agent` is the one that wrote last.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    space INTEGER NOT NULL,
    path TEXT NOT NULL,
    agent TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (space, path)
);

-- The facts that are the lines of those files.
CREATE TABLE filed (fact TEXT PRIMARY KEY, file INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX filed_by_file ON filed (file);

-- The sessions that came from another product. `path` is what the person named to import.
CREATE TABLE parcels (
    session INTEGER PRIMARY KEY,
    title TEXT,
    link TEXT,
    path TEXT,
    digest INTEGER -- of all of it, so that an unchanged one is passed over
);
CREATE INDEX parcels_by_link ON parcels (link);

-- The turns and memories that an import from another path added to such a session.
CREATE TABLE additions (session INTEGER NOT NULL, path TEXT NOT NULL, turn INTEGER, key TEXT);
CREATE INDEX additions_by_session ON additions (session);

-- The fact that each of another product's memories became, and how it read then. `fact` is
-- empty if it became none, and `gist` is 0 once the product has dropped it.
CREATE TABLE imported (
    key TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    fact TEXT NOT NULL,
    gist INTEGER NOT NULL,
    at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX imported_by_session ON imported (session);
CREATE INDEX imported_by_fact ON imported (fact);

-- What a membership syncs: one scope of the project that owns `space`. Its key is not in this file.
CREATE TABLE channels (
    id INTEGER PRIMARY KEY,
    membership TEXT NOT NULL,
    scope TEXT NOT NULL,
    space INTEGER NOT NULL,
    seq INTEGER NOT NULL DEFAULT 0, -- with `chain`, the server's head as far as it was pulled
    chain TEXT NOT NULL DEFAULT '',
    examined INTEGER NOT NULL DEFAULT 0, -- the last event here when nothing was left to send
    terms TEXT NOT NULL DEFAULT '', -- the role, the setting and the spaces at that time
    needs_purge INTEGER NOT NULL DEFAULT 0, -- the files may hold what a received erasure took
    rewritten_at INTEGER, -- when the server's past was found changed, until that is acknowledged
    UNIQUE (membership, scope)
);

-- What a channel's server holds, has lost or has refused.
CREATE TABLE exchanged (
    channel INTEGER NOT NULL,
    fact TEXT NOT NULL,
    event TEXT NOT NULL,
    state TEXT NOT NULL,
    since INTEGER NOT NULL,
    author TEXT, -- as the server stamped it, if it ever held the event
    reason TEXT, -- why it was refused, there or here
    PRIMARY KEY (channel, fact, event)
) WITHOUT ROWID;
CREATE INDEX unsettled ON exchanged (channel) WHERE state != 'held' OR reason NOT NULL;

-- Puts that came without a body, as JSON, until their erasure comes too.
CREATE TABLE bare (channel INTEGER NOT NULL, fact TEXT NOT NULL, event TEXT NOT NULL);
CREATE INDEX bare_by_fact ON bare (channel, fact);

-- Versions that the person has accepted, though an agent or the extractor wrote them.
CREATE TABLE accepted (event TEXT PRIMARY KEY) WITHOUT ROWID;
