//! Accepts connections until it is told to stop.

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;

use crate::team::Node;

pub struct Settings {
    pub listener: TcpListener,
}

pub fn serve(node: Node, Settings { listener }: Settings) -> Result<()> {
    // It outlives the runtime, since PostgreSQL's client cannot be dropped inside one.
    let node = Arc::new(node);
    let service = TowerToHyperService::new(super::router(Arc::clone(&node)));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let (stream, _) = listener.accept().await?;
            let _ = stream.set_nodelay(true);
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new());
            tokio::spawn(builder.serve_connection(TokioIo::new(stream), service.clone()));
        }
    })
}
