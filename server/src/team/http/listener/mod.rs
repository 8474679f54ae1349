//! Accepts connections until a signal comes, and then lets the requests in flight finish.

mod seats;
mod stream;

use std::io;
use std::net::{IpAddr, TcpListener};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::Settings;
use crate::team::log::{self, Level};
pub use seats::Seat;
use seats::Seats;
use stream::Stream;

const MAX_HEADER_BYTES: usize = 64 << 10;
/// For requests in flight. Service managers commonly kill after 30 seconds.
const GRACE: Duration = Duration::from_secs(25);

/// The other end of a request's connection.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    pub seat: Arc<Seat>,
}

/// Calls `on_ready` once requests and signals are heard.
pub async fn run(
    listener: TcpListener,
    router: Router,
    settings: &Settings,
    on_ready: impl FnOnce() -> Result<()>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let (mut seats, connections) = (Seats::new(settings.connections), watch::Sender::new(()));
    let mut stop = pin!(stop_signal()?);
    on_ready()?;
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok((stream, address)) => {
                let Some(seat) = seats.take().await else { continue };
                let peer = Peer { address: address.ip().to_canonical(), seat };
                let (router, stopping) = (router.clone(), connections.subscribe());
                tokio::spawn(converse(stream, peer, router, settings.timeout, stopping));
            }
            // Out of files, most likely, which passes.
            Err(error) => {
                log::failure("accept", &error.into());
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }
    drop(listener);
    let again = stop_signal()?;
    log::write(Level::Info, "stopping", json!({"connections": connections.receiver_count()}));
    connections.send_replace(());
    let is_drained = tokio::select! {
        drained = tokio::time::timeout(GRACE, connections.closed()) => drained.is_ok(),
        () = again => false,
    };
    ensure!(is_drained, "stopped before every request had its answer; no answered write is lost");
    Ok(())
}

/// The server waits until `stopping` is dropped.
async fn converse(
    stream: TcpStream,
    peer: Peer,
    router: Router,
    timeout: Duration,
    mut stopping: watch::Receiver<()>,
) {
    let (mut stream, router) = (Stream::new(stream, timeout), TowerToHyperService::new(router));
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    // The timer also runs between requests, so it ends idle connections too.
    builder.timer(TokioTimer::new()).header_read_timeout(timeout).max_header_size(MAX_HEADER_BYTES);
    let talk = async {
        let outcome = {
            let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut stream), service));
            tokio::select! {
                biased;
                outcome = &mut connection => outcome,
                _ = stopping.changed() => {
                    connection.as_mut().graceful_shutdown();
                    connection.await
                }
            }
        };
        drop(stopping);
        if !outcome.is_err_and(|error| error.is_timeout()) {
            stream.linger().await;
        }
    };
    tokio::select! {
        () = talk => {}
        () = peer.seat.lost() => {}
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
