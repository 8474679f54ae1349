//! The memory itself: the event log, its index, extraction, redaction, search and the briefing.
//!
//! This crate takes paths and a clock as arguments. It reads no environment, prints nothing and
//! opens no connection. Everything goes through [`Store`].

mod briefing;
mod capture;
mod consult;
mod export;
mod extract;
mod facts;
mod files;
mod handoff;
mod history;
mod id;
mod import;
mod index;
mod judge;
mod lesson;
mod log;
mod overlap;
mod project;
mod recall;
mod record;
mod redact;
mod relate;
mod repair;
mod restore;
mod search;
mod store;
mod symbols;
#[doc(hidden)]
pub mod team;
mod text;
mod timeline;
mod trust;
mod vectors;
mod vocabulary;

pub use briefing::{Briefing, BriefingRequest, Explanation, Occasion};
#[doc(hidden)]
pub use capture::Prepared;
pub use capture::{Captured, Stretch, drafts_in};
pub use consult::{Answer, Dropped, Kept, Request, Unsent};
pub use export::{Chapter, Exported, ExportedProject, Extent, Heading};
pub use extract::{Draft, Reception, extract};
#[doc(hidden)]
pub use extract::{extract_with, scorer};
#[doc(hidden)]
pub use facts::{Catalogue, Filter};
pub use facts::{Change, Conflict, Doubt, Erasure, Fact, Listing, NotFound, Note, Saved, Source};
pub use files::Files;
pub use handoff::{Handoff, Vetting};
pub use history::{Bookmark, Role, Session, Turn, Whereabouts};
pub use import::{Delivery, Imported, Memory, Message, Origin, Owner, Parcel, Selection, Undone};
#[doc(hidden)]
pub use index::BREATHER;
pub use index::Corpus;
pub use judge::{Judge, Rulings};
pub use log::Integrity;
pub use overlap::{Edit, Warning};
pub use project::{Place, Project, short_name, slug};
pub use recall::{Prompt, Recall};
pub use record::{Act, Exhibit, Record, Todo};
pub use redact::{find_secret, redact};
#[doc(hidden)]
pub use repair::Repair;
pub use restore::{Restored, Restorer};
pub use search::{Found, Hit, Query, Signal};
pub use store::{Clock, Fault, Pace, Store, create_private_folder, private_file};
pub use symbols::{
    Definition, Language, Link, Outline, Relation, Symbol, SymbolCounts, SymbolKind, Use,
};
pub use text::failure_of;
#[doc(hidden)]
pub use timeline::{Activity, Collision, Lane};
pub use timeline::{Happening, Moment, Span, Timeline};
pub use trust::{Check, Trial, Verdicts};
pub use vocabulary::{Kind, Scope, Status, Trust};
