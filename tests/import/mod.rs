mod chats;
mod zips;
