mod briefing;
mod capture;
mod faults;
