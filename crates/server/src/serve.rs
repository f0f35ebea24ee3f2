//! `toolyard serve`, from start-up to shutdown.

use std::convert::Infallible;
use std::future::ready;
use std::net::SocketAddr;

use anyhow::{Context, Result};
use axum::serve::IncomingStream;
use futures::TryFutureExt;
use tokio::net::TcpListener;
use toolyard_store::DataLock;
use tower::service_fn;

use crate::app::App;
use crate::cli::{ServeOptions, say};
use crate::door::Door;
use crate::drain::Signals;
use crate::web::{Front, probes, site::Site};

pub async fn serve(options: ServeOptions) -> Result<()> {
    let signals = Signals::catch()?;
    let storage = options.storage.config()?;
    let _lock = DataLock::take(&storage)?;
    let listener = listen(options.listen, "--listen").await?;
    let private = match options.metrics_listen {
        Some(address) => Some(listen(address, "--metrics-listen").await?),
        None => None,
    };
    let address = listener.local_addr()?;
    let site = options.public_url.clone().unwrap_or_else(|| Site::at(address));
    let app = App::open(&options, &storage, site).await?;
    if let Some(listener) = private {
        tracing::info!(metrics = %listener.local_addr()?, "serving metrics");
        tokio::spawn(
            axum::serve(listener, probes::private().with_state(app.clone())).into_future(),
        );
    }
    tracing::info!(%address, "listening");
    announce(&app).await?;

    let door = Door::new(listener, app.stopping.clone());
    let (front, farewell, lingered) =
        (Front::new(app.clone()), door.farewell.clone(), door.lingered());
    let service = service_fn(move |connection: IncomingStream<Door>| {
        let (front, farewell, peer) = (front.clone(), farewell.clone(), *connection.remote_addr());
        ready(Ok::<_, Infallible>(service_fn(move |request| {
            let farewell = farewell.clone();
            front.clone().answer(peer, request).map_ok(move |response| farewell.add_to(response))
        })))
    });
    let server = axum::serve(door, service).with_graceful_shutdown(lingered);
    Ok(options.drain.run(&app, server.into_future(), signals).await?)
}

async fn listen(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| format!("Cannot listen on {address} (see {flag})"))
}

async fn announce(app: &App) -> Result<()> {
    let site = &app.site;
    let mut text = format!("Toolyard is ready at {site}");
    if let Some(token) = app.accounts.setup_token().await? {
        text += &format!("\nMake the first admin at {site}/setup#{token}");
    }
    say(&text);
    Ok(())
}
