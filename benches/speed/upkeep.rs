//! What happens once: the import, an upgrade, and `gc`.

use std::fs;
use std::time::Instant;

use crate::support::{Chat, files_under};
use crate::timing::with_peak_memory;
use crate::year::Year;

pub fn import(year: &Year) {
    let Year { sandbox, app, .. } = year;
    let transcripts = files_under(&sandbox.home().join(".claude/projects"));
    let size =
        transcripts.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() as f64 / 1e6;
    let ((new, peak), seconds) =
        timed(|| with_peak_memory(sandbox, || sandbox.json(app, &["import"])));
    assert_eq!(new["turns"], year.turns());
    println!(
        "Import: {} sessions, {} turns and {size:.0} MB in {seconds:.1} s, {:.1} MB/s, with a peak of {peak:.0} MB",
        new["sessions"],
        new["turns"],
        size / seconds
    );
}

/// To a hook, an upgrade that needs a new index is an index that is not there.
pub fn upgrade(year: &Year) {
    let Year { sandbox, app, .. } = year;
    let aside = sandbox.folder("aside");
    let indexes = || {
        let files = files_under(&sandbox.data()).into_iter();
        files.filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("index-"))
    };
    indexes().for_each(|file| fs::rename(&file, aside.join(file.file_name().unwrap())).unwrap());
    for nth in ["first", "second", "third", "fourth"] {
        let (briefing, seconds) = timed(|| Chat::new(sandbox, app).start("startup"));
        assert!(briefing.contains("more facts"));
        println!("The {nth} start with a new index and no worker: {:.0} ms", seconds * 1e3);
    }
    indexes().for_each(|file| fs::remove_file(file).unwrap());
    for file in files_under(&aside) {
        fs::rename(&file, sandbox.data().join(file.file_name().unwrap())).unwrap();
    }
}

pub fn collect_garbage(year: &Year) {
    let Year { sandbox, app, part, .. } = year;
    let (facts, days) = (sandbox.facts(app).len(), (90 / part).to_string());
    let (outcome, seconds) = timed(|| sandbox.json(app, &["gc", "--days", &days]));
    assert_eq!(sandbox.facts(app).len(), facts);
    let [freed, left] = ["freed_bytes", "bytes"].map(|it| outcome[it].as_f64().unwrap() / 1e6);
    println!(
        "gc, keeping {days} days: {} turns in {seconds:.1} s, from {:.0} MB to {left:.0} MB",
        outcome["turns"],
        freed + left
    );
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}
