//! A server on loopback, for the mocks to answer through.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, OnceLock};
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

pub struct Server {
    pub address: SocketAddr,
    tls: Arc<OnceLock<Arc<ServerConfig>>>,
}

impl Server {
    /// Runs `answer` for each connection, on a thread of its own.
    pub fn start(
        answer: impl Fn(&mut dyn Stream) -> io::Result<()> + Clone + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), tls: Arc::default() };
        let tls = Arc::downgrade(&server.tls);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(tls) = tls.upgrade().map(|tls| tls.get().cloned()) else { break };
                let answer = answer.clone();
                thread::spawn(move || match tls {
                    Some(tls) => answer(&mut tunnel(stream, tls)?),
                    None => answer(&mut stream),
                });
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// From now on it is a proxy whose every tunnel leads to itself. Returns its certificate.
    pub fn become_proxy_for(&self, host: &str) -> String {
        let issued = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
        let (chain, key) = (vec![issued.cert.der().clone()], issued.signing_key.into());
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        let config =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let config = config.unwrap().with_no_client_auth().with_single_cert(chain, key);
        self.tls.set(config.unwrap().into()).unwrap();
        issued.cert.pem()
    }
}

impl Drop for Server {
    /// Wakes the listener, which leaves when it finds `tls` gone.
    fn drop(&mut self) {
        self.tls = Arc::default();
        TcpStream::connect(self.address).ok();
    }
}

fn tunnel(mut stream: TcpStream, tls: Arc<ServerConfig>) -> io::Result<impl Stream> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: String = lines.take_while(|line| !line.is_empty()).collect();
    assert!(head.starts_with("CONNECT "));
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    Ok(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream))
}
