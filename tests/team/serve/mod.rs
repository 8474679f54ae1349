//! Running a server: its life, its limits, and what survives it.

mod durability;
mod guards;
mod life;
mod nodes;
mod postgres;
mod size;
mod slow;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::rig::Node;
use super::rig::events::put;

/// Opens a connection and sends `text`, for what no HTTP client would say.
fn say(node: &Node, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(node.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

/// All that comes until the server closes the connection.
fn hear(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

fn head_of_a_push(key: &str, more: &str) -> String {
    format!(
        "POST /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n{more}\r\n\r\n"
    )
}

/// The body of a push of one fact.
fn fact(number: usize, text: &str) -> Value {
    json!({"events": [put(&format!("{number:010}"), text)]})
}

/// Every event of the project, from the first.
fn pull(node: &Node, key: &str) -> Vec<Value> {
    let mut events = Vec::new();
    while pull_more(node, key, &mut events) {}
    events
}

/// Takes the page after `events`, and says whether it held any.
fn pull_more(node: &Node, key: &str, events: &mut Vec<Value>) -> bool {
    let chain = events.last().map_or("", |last| last["chain"].as_str().unwrap());
    let path = format!("/v1/events?after={}&chain={chain}", events.len());
    let page = node.call("GET", &path, Some(key), None).ok();
    let page = page["events"].as_array().unwrap();
    for event in page {
        events.push(event.clone());
        assert_eq!(event["seq"], events.len());
    }
    !page.is_empty()
}

fn search(node: &Node, key: &str, query: &str) -> Vec<String> {
    let found = node.call("POST", "/search", Some(key), Some(&json!({"query": query}))).ok();
    let text = |hit: &Value| hit["text"].as_str().unwrap().into();
    found["results"].as_array().unwrap().iter().map(text).collect()
}
