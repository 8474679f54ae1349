use std::io::IsTerminal;

use anyhow::Result;
use console::{Key, Term, style};
use crosslore_memory::{Change, Conflict, Doubt, Fact, Project, Source, Store};
use dialoguer::Input;

use super::show::{by_whom, source};
use crate::home::Home;
use crate::team;
use crate::terminal::{describe, hint, is_attended, local_day, plural, say, say_json};

#[derive(clap::Args)]
#[command(
    after_help = "Off a terminal it only lists what waits. Scripts can then use --accept and \
                  `crosslore retire`."
)]
pub struct Arguments {
    /// Make these facts active, as if you had stated them, and let the team have them
    #[arg(long, value_name = "ID", num_args = 1..)]
    accept: Vec<String>,
    /// Print JSON
    #[arg(long, conflicts_with = "accept")]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    if !arguments.accept.is_empty() {
        for id in &arguments.accept {
            let fact = store.accept(&project, &store.fact(&project, id)?)?;
            say!("Accepted {}: {}", fact.id, fact.sentence());
        }
        return Ok(());
    }
    let doubts = doubts(home, &store, &project)?;
    if arguments.json {
        return say_json(&doubts);
    }
    if doubts.is_empty() {
        hint!("Nothing to review.");
    } else if is_attended() && std::io::stdout().is_terminal() {
        Review { home: home.clone(), store, project, term: Term::stdout() }.walk(&doubts)?;
    } else {
        doubts.iter().try_for_each(|doubt| present(doubt, ""))?;
    }
    Ok(())
}

pub fn doubts(home: &Home, store: &Store, project: &Project) -> Result<Vec<Doubt>> {
    let mut doubts = store.doubts(project)?;
    let is_candidate = |doubt: &Doubt| matches!(doubt, Doubt::Candidate(_));
    let place = doubts.iter().position(is_candidate).unwrap_or(doubts.len());
    let withheld = team::withheld(home, store, project)?;
    doubts.splice(place..place, withheld.into_iter().map(Doubt::Withheld));
    Ok(doubts)
}

fn present(doubt: &Doubt, progress: &str) -> Result<()> {
    say!("{progress}{}: {}", style(doubt.title()).bold(), doubt.reason());
    let facts = doubt.facts();
    let labels = if facts.len() > 1 { ["newer  ", "older  "] } else { [""; 2] };
    for (label, fact) in labels.into_iter().zip(facts) {
        say!("  {label}{}  {}{}", style(&fact.id).yellow(), fact.sentence(), by_whom(fact));
        let indent = " ".repeat(label.len() + fact.id.len());
        say!(
            "  {indent}  {}",
            style(format!("{}, {}", local_day(fact.updated_at), source(fact))).dim()
        );
    }
    Ok(())
}

struct Review {
    home: Home,
    store: Store,
    project: Project,
    term: Term,
}

impl Review {
    fn walk(&self, doubts: &[Doubt]) -> Result<()> {
        for (place, doubt) in doubts.iter().enumerate() {
            // An earlier answer, or an agent, may have settled it.
            let is_unchanged = |fact: &Fact| {
                self.store.fact(&self.project, &fact.id).is_ok_and(|now| now.status == fact.status)
            };
            if !doubt.facts().into_iter().all(is_unchanged) {
                continue;
            }
            present(doubt, &format!("\n{}/{}  ", place + 1, doubts.len()))?;
            let Some(outcome) = self.ask(doubt)? else { break };
            say!("  {}", style(outcome).green());
        }
        match self::doubts(&self.home, &self.store, &self.project)?.len() {
            0 => say!("\nNothing is left to review."),
            left => say!("\n{} left to review.", plural(left, "item")),
        }
        Ok(())
    }

    /// Carries out the person's answer and says what it did; nothing if they leave.
    fn ask(&self, doubt: &Doubt) -> Result<Option<String>> {
        let keys = match doubt {
            Doubt::Conflict(_) => "keep [n]ewer  keep [o]lder  keep [b]oth",
            Doubt::Rivals(_) => "keep [n]ewer  keep [o]lder",
            _ => "[a]ccept  [e]dit  [d]rop",
        };
        loop {
            self.term
                .write_str(&format!("  {}", style(format!("{keys}  [s]kip  [q]uit ")).cyan()))?;
            let key = self.term.read_key_raw()?;
            self.term.clear_line()?;
            let outcome = match (key, doubt) {
                (Key::Char('q' | 'Q' | '\u{4}') | Key::Escape | Key::CtrlC, _) => return Ok(None),
                (Key::Char('s' | 'S' | ' ') | Key::Enter, _) => Some("Skipped.".into()),
                (Key::Char(key), Doubt::Conflict(pair)) => {
                    self.settle(key.to_ascii_lowercase(), pair)?
                }
                (Key::Char('n' | 'N'), Doubt::Rivals(pair)) => Some(self.keep(&pair.newer)?),
                (Key::Char('o' | 'O'), Doubt::Rivals(pair)) => Some(self.keep(&pair.older)?),
                (
                    Key::Char(key),
                    Doubt::Quarantined(fact)
                    | Doubt::Stale(fact)
                    | Doubt::Candidate(fact)
                    | Doubt::Withheld(fact),
                ) => self.decide(key.to_ascii_lowercase(), fact)?,
                _ => None,
            };
            if outcome.is_some() {
                return Ok(outcome);
            }
        }
    }

    fn settle(&self, key: char, pair: &Conflict) -> Result<Option<String>> {
        let (winner, loser) = match key {
            'n' => (&pair.newer, &pair.older),
            'o' => (&pair.older, &pair.newer),
            'b' => return self.store.keep_both(pair).map(|()| Some("Kept both.".into())),
            _ => return Ok(None),
        };
        self.store.prefer(&self.project, winner, loser)?;
        Ok(Some(format!("Kept {}, and retired {}.", winner.id, loser.id)))
    }

    fn keep(&self, version: &Fact) -> Result<String> {
        self.store.keep_version(version).map(|()| "Kept that version.".into())
    }

    fn decide(&self, key: char, fact: &Fact) -> Result<Option<String>> {
        Ok(match key {
            'a' => Some(self.store.accept(&self.project, fact).map(|_| "Accepted.".into())?),
            'd' => {
                self.store.retire(&self.project, fact)?;
                Some(format!("Retired (undo: crosslore retire --undo {}).", fact.id))
            }
            'e' => {
                let edit = |name: &str, text: &str| {
                    let input =
                        Input::new().with_prompt(name).with_initial_text(text.replace('\n', " "));
                    input.allow_empty(true).interact_text_on(&self.term)
                };
                let text = Some(edit("  Text", &fact.text)?);
                let why = fact.why.as_deref().map(|why| edit("  Reason", why)).transpose()?;
                let change = Change { text, why, ..Change::default() };
                match self.store.update(&self.project, fact, &change, &Source::by_hand()) {
                    Ok(_) => Some("Saved.".into()),
                    Err(error) => {
                        hint!("  {}", describe(&error));
                        None
                    }
                }
            }
            _ => None,
        })
    }
}
