mod chats;
mod documents;
mod export;
mod pam;
mod undo;
mod zips;
