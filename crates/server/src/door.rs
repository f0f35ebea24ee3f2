//! The listening socket, which closes a moment before the connections that came through it.
//!
//! A proxy passes a refused connection on to another replica. It cannot do so with a POST that it
//! sent on an open connection just as that was closed, so those are first told to end.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::response::Response;
use axum::serve::Listener;
use http::{HeaderValue, header};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

/// A connection that stays unused for so long is unlikely to be used just as it is closed.
const LINGER: Duration = Duration::from_millis(500);

pub struct Door {
    socket: Option<TcpListener>,
    stopping: CancellationToken,
    pub farewell: Farewell,
}

/// Knows whether the door is shut. Every answer asks, and asking a token takes a lock.
#[derive(Clone, Default)]
pub struct Farewell(Arc<AtomicBool>);

impl Farewell {
    pub fn add_to(&self, mut response: Response) -> Response {
        if self.0.load(Relaxed) {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

impl Door {
    pub fn new(socket: TcpListener, stopping: CancellationToken) -> Self {
        Self { socket: Some(socket), stopping, farewell: Farewell::default() }
    }

    /// Ends when the idle connections may be closed.
    pub fn lingered(&self) -> impl Future<Output = ()> + use<> {
        let stopping = self.stopping.clone();
        async move {
            stopping.cancelled().await;
            tokio::time::sleep(LINGER).await;
        }
    }
}

impl Listener for Door {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        if let Some(socket) = &mut self.socket {
            // Connections that already wait come first, since closing the socket resets them.
            tokio::select! {
                biased;
                (stream, peer) = Listener::accept(socket) => {
                    // A streamed line should not wait for the one before it to be acknowledged.
                    let _ = stream.set_nodelay(true);
                    return (stream, peer);
                }
                () = self.stopping.cancelled() => {}
            }
        }
        self.farewell.0.store(true, Relaxed);
        self.socket = None;
        pending().await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.as_ref().ok_or(io::ErrorKind::NotConnected)?.local_addr()
    }
}
