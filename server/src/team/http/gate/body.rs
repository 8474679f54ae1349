//! Takes in a request's whole body, within limits of size and time, before any route sees it.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use tokio::time::{Instant, timeout_at};

use crate::problem::Problem;

/// A sender who keeps this pace never runs out of time.
const MIN_BYTES_A_SECOND: u32 = 8 << 10;

pub async fn receive(mut body: Body, most: usize, patience: Duration) -> Result<Body, Problem> {
    let (mut bytes, mut deadline) = (Vec::new(), Instant::now() + patience);
    loop {
        if body.size_hint().lower().saturating_add(bytes.len() as u64) > most as u64 {
            let message = format!("the body is over {} MiB; send it in parts", most >> 20);
            return Err(Problem::too_large("body", message));
        }
        let frame = poll_fn(|context| Pin::new(&mut body).poll_frame(context));
        let Some(frame) = timeout_at(deadline, frame).await.map_err(|_| too_slow())? else {
            return Ok(bytes.into());
        };
        let frame =
            frame.map_err(|_| Problem::invalid("body", "the body broke off; send it again"))?;
        let data = frame.into_data().unwrap_or_default();
        let earned = Duration::from_secs(data.len() as u64) / MIN_BYTES_A_SECOND;
        deadline = (deadline + earned).min(Instant::now() + patience);
        bytes.extend_from_slice(&data);
    }
}

fn too_slow() -> Problem {
    let message = "the body came too slowly, or is shorter than `Content-Length`; send it again";
    Problem::new(StatusCode::REQUEST_TIMEOUT, "timeout", message).about("body")
}
