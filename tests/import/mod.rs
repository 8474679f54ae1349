mod chats;
mod export;
mod pam;
mod zips;
