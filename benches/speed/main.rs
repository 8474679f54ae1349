//! Times new processes after a year of use, and after a tenth of that: `cargo bench --bench speed`.
//!
//! `-- --rival PATH` also times that `remem` binary. Peak memory is read with GNU time.

mod hooks;
mod rival;
#[path = "../../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;
#[path = "../timing/mod.rs"]
mod timing;
mod upkeep;
#[path = "../year/mod.rs"]
mod year;

use std::env;

use anyhow::Result;
use hooks::Sessions;
use rival::Rival;
use timing::{Table, Timings};
use year::Year;

const ROUNDS: usize = 100;

fn main() -> Result<()> {
    let rival = env::args().skip_while(|argument| argument != "--rival").nth(1);
    let [tenth, whole] = [10, 1].map(|part| measure(part, rival.as_deref()));
    println!("\nA year of use, with the growth of each ratio from a tenth of it");
    whole?.print_beside(&tenth?);
    Ok(())
}

fn measure(part: usize, rival: Option<&str>) -> Result<Table> {
    println!("\n1/{part} of a year");
    let year = Year::transcripts(part);
    upkeep::import(&year);
    year.settle()?;
    let rival = rival.map(|binary| Rival::seeded(binary, &year));
    let (sessions, mut timings) = (Sessions::new(&year), Timings::new(&year.sandbox, &year.app));
    for round in 0..ROUNDS {
        timings.floor();
        sessions.time(round, &mut timings);
        for (name, words) in
            [("Search, 2 words", 2), ("Search, 10 words", 10), ("Search, 1,000 words", 1000)]
        {
            timings.run(name, &["search", "--everywhere", &year.text(words)]);
        }
        timings.run("Search, punctuation", &["search", "--everywhere", "=>"]);
        timings.run("Timeline", &["timeline"]);
        rival.iter().for_each(|rival| rival.time(round, &mut timings));
    }
    sessions.print_memory();
    let table = timings.finish();
    upkeep::upgrade(&year);
    upkeep::collect_garbage(&year);
    Ok(table)
}
