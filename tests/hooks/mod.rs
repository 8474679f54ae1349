mod briefing;
mod capture;
mod exchange;
mod faults;
