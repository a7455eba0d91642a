//! Both HTTP transports, behind one guard.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::DefaultBodyLimit;
use axum::{Router, middleware};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::guard::{Guard, admit};
use super::handler::Server;
use super::{sse, token};

const MOST_BODY_BYTES: usize = 4 << 20;

pub(super) async fn serve(server: Server, host: &str, port: u16, mut hosts: Vec<String>) -> Result<()> {
    let (token, source) = token::find()?;
    let listener = TcpListener::bind((host, port)).await.with_context(|| format!("cannot listen on {host}:{port}"))?;
    let address = listener.local_addr()?;
    // A page can reach a local server through 0.0.0.0, so that is never a name of ours.
    hosts.extend((!address.ip().is_unspecified()).then(|| host.to_owned()));
    eprintln!("Listening on http://{address}/mcp and http://{address}/sse. The bearer token is in {source}.");
    server.allowed.iter().flat_map(|roots| roots.iter()).for_each(|root| eprintln!("Serving {}", root.display()));

    // The guard checks Host and Origin for both transports.
    let settings =
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(MOST_BODY_BYTES);
    let older = sse::routes(server.clone());
    let streamable =
        StreamableHttpService::new(move || Ok(server.clone()), LocalSessionManager::default().into(), settings);
    let routes = Router::new()
        .nest_service("/mcp", streamable)
        .merge(older)
        .route("/health", axum::routing::get(async || "ok"))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(Guard::new(token, hosts)), admit));
    tokio::select! {
        served = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()) => Ok(served?),
        stopped = stop_signal() => Ok(stopped?),
    }
}

/// As the first process of a container, a program that does not handle these signals ignores them.
async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}
