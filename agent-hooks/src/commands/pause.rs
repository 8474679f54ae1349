use anyhow::Result;

use crate::home::Home;
use crate::terminal::say;

pub fn pause(home: &Home) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    store.pause(&project)?;
    say!(
        "Paused {}: nothing is captured, briefed or imported here until `crosslore resume`.",
        project.name
    );
    Ok(())
}

pub fn resume(home: &Home) -> Result<()> {
    // While the project is still paused, this moves its open sessions past what was said.
    let (store, project) = super::caught_up(home)?;
    if project.is_paused() {
        store.resume(&project)?;
        say!("Resumed {}. What was said during the pause stays out.", project.name);
    } else {
        say!("{} is not paused.", project.name);
    }
    Ok(())
}
