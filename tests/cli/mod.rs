mod doctor;
mod facts;
mod forget;
mod import;
mod projects;
mod search;
mod settings;
mod store;
