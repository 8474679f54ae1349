mod briefing;
mod capture;
mod compaction;
mod exchange;
mod faults;
mod handoff;
mod overlaps;
