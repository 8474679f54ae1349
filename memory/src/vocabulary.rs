//! The closed sets of words that describe a fact, spelled the same in JSON, SQL and the CLI.

macro_rules! vocabulary {
    ($(#[$doc:meta])* $visibility:vis $name:ident as $noun:literal { $($(#[$word_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        $visibility enum $name {
            $($(#[$word_doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = anyhow::Error;

            fn from_str(word: &str) -> anyhow::Result<Self> {
                $(if word.trim().eq_ignore_ascii_case($word) {
                    return Ok(Self::$variant);
                })+
                anyhow::bail!("{word:?} is not a {}; use one of: {}", $noun, Self::WORDS.join(", "))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self, assign: rusqlite::types::Assign) -> rusqlite::Result<()> {
                rusqlite::ToSql::to_sql(self.as_str(), assign)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(|error: anyhow::Error| rusqlite::types::FromSqlError::Other(error.into()))
            }
        }
    };
}
pub(crate) use vocabulary;

vocabulary! {
    /// What a fact is about. The briefing groups facts in this order.
    pub Kind as "kind" {
        Convention = "convention",
        Command = "command",
        Decision = "decision",
        Gotcha = "gotcha",
        Environment = "environment",
        Preference = "preference",
    }
}

vocabulary! {
    /// Who a fact is for, and where.
    pub Scope as "scope" {
        /// Everyone who works on this project.
        Project = "project",
        /// Me, in this project.
        Personal = "personal",
        /// Me, in every project.
        Global = "global",
    }
}

vocabulary! {
    /// How far a fact reaches.
    pub Status as "status" {
        /// Briefed and searchable.
        Active = "active",
        /// Searchable, and waiting for a second sighting or a review.
        Candidate = "candidate",
        /// Of doubtful source; shown only on request.
        Quarantined = "quarantined",
        /// No longer true; shown only on request.
        Retired = "retired",
        /// A line of an application's file; only searchable.
        Filed = "filed",
    }
}

vocabulary! {
    /// Where a fact came from, least trusted first.
    pub Trust as "trust level" {
        /// Brought in from another tool.
        Imported = "imported",
        /// Saved by an agent.
        Agent = "agent",
        /// Seen to happen in the work.
        Observed = "observed",
        /// Typed by the person.
        Stated = "stated",
    }
}
